// The reviewer's decisions. Each is an item of its own in the browser's storage, so that no tab
// overwrites another's, and is kept by the graphs and the ids, so that it outlives a rerun.

const PREFIX = `ieum/${report.key.join("/")}/`;
/** By row: the verdict, which is null where one was withdrawn, its time, and whether it was exported. */
const decisions = new Map();
const undoable = [];
let latest = 0;
// A browser may refuse storage to a local file; decisions then last until the page is closed.
let isStorageRefused = false;

function remember(row, decision) {
  decision ? decisions.set(row, decision) : decisions.delete(row);
  latest = Math.max(latest, decision?.time ?? 0);
}

function loadDecisions() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    if (!isStorageRefused) decisions.clear();
    for (const { ends, ...decision } of keys.map((key) => JSON.parse(localStorage.getItem(key)))) {
      remember(rowOf(ends), decision);
    }
  } catch {
    isStorageRefused = true;
  }
}

function store(row, decision) {
  remember(row, decision);
  const [key, ends] = [PREFIX + keyOf(row.ends), row.ends.map(({ id, cell, name }) => ({ id, cell, name }))];
  try {
    decision ? localStorage.setItem(key, JSON.stringify({ ...decision, ends })) : localStorage.removeItem(key);
  } catch {
    isStorageRefused = true;
  }
}

/** What the run was told of a pair, by a reviewer or not. */
const given = ({ is }) => (is.seeds ? "same" : is.different ? "different" : null);
/** A rejection can only be a person's, whichever file brought it. */
const reviewedBefore = (row) => (row.is.reviewed || row.is.different ? given(row) : null);
const decided = (row) => (decisions.has(row) ? decisions.get(row).verdict : reviewedBefore(row));
const isUnexported = (row) => decisions.get(row)?.isExported === false && decided(row) !== reviewedBefore(row);

/** The later acceptance that takes one of a pair's entities. It is worked out, so an undo needs no repair. */
function displacer(row) {
  const since = decided(row) === "same" ? (decisions.get(row)?.time ?? 0) : -1;
  const areDuplicates = (rival) => report.within || [row, rival].every(({ is }) => is.matches);
  const isLater = (rival) => !areDuplicates(rival) && decided(rival) === "same" && (decisions.get(rival)?.time ?? 0) > since;
  return (row.is.matches || decided(row) === "same") && decided(row) !== "different" ? rivalsOf(row).find(isLater) : undefined;
}

/** The verdict that stands. */
const verdictOf = (row) => (displacer(row) ? null : decided(row));

/** A verdict that stands already is withdrawn. */
function decide(row, verdict) {
  undoable.push([row, decisions.get(row)]);
  store(row, { verdict: verdictOf(row) === verdict ? null : verdict, time: Math.max(Date.now(), latest + 1), isExported: false });
}

/** Takes back this tab's last decision, and returns its row. */
function undo() {
  const [row, before] = undoable.pop() ?? [];
  if (!row) return undefined;
  const wasExported = decisions.get(row)?.isExported;
  store(row, wasExported ? { verdict: reviewedBefore(row), time: 0, ...before, isExported: false } : before);
  return row;
}

/** The decisions and the run's other seeds, so that the file can replace the ones that the run was given. */
function exportSeeds() {
  loadDecisions();
  const lines = rows.flatMap((row) => {
    const verdict = verdictOf(row) ?? (reviewedBefore(row) || displacer(row) ? null : given(row));
    return verdict ? [...row.ends.map(({ cell }) => cell), verdict, verdictOf(row) ? "yes" : "no"].join("\t") + "\n" : [];
  });
  // The byte order mark says that the file is UTF-8, whatever --encoding says of the others.
  const file = new Blob(["\uFEFFleft\tright\tverdict\treviewed\n", lines.join("")], { type: "text/tab-separated-values" });
  element("a", { href: URL.createObjectURL(file), download: "seeds.tsv" }).click();
  for (const [row, decision] of decisions) store(row, { ...decision, isExported: true });
}

addEventListener("beforeunload", (event) => {
  if (isStorageRefused && [...decisions.keys()].some(isUnexported)) event.preventDefault();
});
