// What an opened row shows.

const MOST_RIVALS = 6;

function named({ id, name }) {
  return element("span", {}, name, " ", element("small", {}, name === id ? "" : id));
}

function part(title, columns, cells, none) {
  return element("div", {}, element("h3", {}, title), cells.length ? table(columns, cells) : element("small", {}, none));
}

function neighbours({ shared }) {
  const cells = ([relations, pair]) =>
    relations.map((relation, side) => element("span", {},
      element("small", {}, report.relation_names[relation]), " ", pair ? endsOf(pair)[side].name : "(equal value)"));
  return part("Matched neighbours", ["Left", "Right"], shared.map(cells), "None");
}

function strengths({ ends, strengths }) {
  const kinds = ["Neighbours", "Names", "Attribute values"];
  const cells = strengths.map((strength, kind) => [kinds[kind], strength]);
  const node = part("Evidence", ["Kind", ["Log-odds", 1]], cells, "None: this method gives no reasons, or this run lacks the pair");
  // The matcher learns on folded characters, and the page shows them as they are written.
  const [left, right] = ends.map(({ name, labels }) => new Map([...name + labels.join("")].reverse().map((it) => [fold(it), it])));
  const read = report.characters.filter(({ names: [a, b] }) => left.has(a) && right.has(b));
  const arrows = read.map(({ names: [a, b] }) => `${left.get(a)}→${right.get(b)}`);
  if (arrows.length) node.append(element("p", {}, `Characters: ${arrows.join("  ")}`));
  return node;
}

function evidence(row) {
  const others = row.ends.flatMap(({ labels }) => labels);
  return element("div", {},
    others.length ? element("p", {}, element("small", {}, "Other labels: "), others.join(", ")) : "",
    element("div", { className: "columns" }, neighbours(row), strengths(row)));
}

/** The likeliest other pairs of a row's entities. */
const runnersUp = (row) => rivalsOf(row).sort((a, b) => b.confidence - a.confidence).slice(0, MOST_RIVALS);
