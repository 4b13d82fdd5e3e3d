// Searching ids and labels, in either form of a Chinese character.

const fold = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/\p{Script=Han}/gu, (character) => report.simplified[character] ?? character);

/** The rows that hold the text: whole names first, then names that start with it. */
function search(among, text) {
  const wanted = fold(text);
  const patterns = [`\n${wanted}\n`, `\n${wanted}`, wanted];
  const closeness = (entity) => {
    entity.folded ??= fold(["", entity.id, entity.name, ...entity.labels, ""].join("\n"));
    return entity.folded.includes(wanted) ? patterns.findIndex((pattern) => entity.folded.includes(pattern)) : Infinity;
  };
  return among
    .map((row) => ({ row, closeness: Math.min(...row.ends.map(closeness)) }))
    .filter(({ closeness }) => closeness < Infinity)
    .sort((a, b) => a.closeness - b.closeness || b.row.confidence - a.row.confidence)
    .map(({ row }) => row);
}
