// The run: its entities, and a row for every pair that the page can show.

const report = JSON.parse(byId("data").textContent);

const asEntity = ([id, cell, name, ...labels]) => ({ id, cell: cell || id, name: name || id, labels });
const entities = report.entities.map((side) => side.map(asEntity));
const endsOf = (pair) => pair.map((entity, side) => entities[side][entity]);

/** The same for a pair in every run, however its entities are numbered. */
const keyOf = (ends) => JSON.stringify(ends.map(({ id }) => id));

const rows = report.rows.map(([pair, confidence, strengths, shared]) => ({ ends: endsOf(pair), confidence, strengths, shared, is: {} }));
const listed = (name) => report[name].map((at) => rows[at]);
for (const name of ["questions", "matches", "seeds", "different", "reviewed", "contradicted", "added", "dropped"]) {
  for (const row of listed(name)) row.is[name] = true;
}
for (const [before, after] of report.changed) {
  rows[before].is.dropped = true;
  rows[after].was = rows[before].ends[1];
}
for (const row of rows) {
  for (const entity of row.ends) (entity.rows ??= []).push(row);
}

const entitiesById = entities.map((side) => new Map(side.map((entity) => [entity.id, entity])));

/** The row of a pair that an earlier report stored, which this run may not have. */
function rowOf(stored) {
  const ends = stored.map((entity, side) => {
    if (!entitiesById[side].has(entity.id)) entitiesById[side].set(entity.id, { ...entity, labels: [] });
    return entitiesById[side].get(entity.id);
  });
  let row = ends[0].rows?.find((row) => row.ends[1] === ends[1]);
  if (!row) {
    rows.push((row = { ends, confidence: null, strengths: [], shared: [], is: {} }));
    for (const entity of ends) (entity.rows ??= []).push(row);
  }
  return row;
}

/** The other pairs of a row's two entities. */
const rivalsOf = (row) => row.ends.flatMap((entity) => entity.rows).filter((other) => other !== row);
