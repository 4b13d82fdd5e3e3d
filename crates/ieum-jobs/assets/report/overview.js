// The top of the page: what the run found and learned.

function showHistogram() {
  const counts = Array(10).fill(0);
  for (const { confidence } of listed("matches").filter(({ is }) => !is.seeds)) {
    counts[Math.max(0, Math.min(9, Math.floor(confidence * 20) - 10))]++;
  }
  const bar = (count, bin) => {
    const height = `${(9 * count) / Math.max(1, ...counts)}rem`;
    return element("div", {}, String(count), element("div", { style: `height: ${height}` }), (0.5 + bin / 20).toFixed(2));
  };
  byId("histogram").append(...counts.map(bar));
}

function showLearned(kind, head, number) {
  const cells = report[kind].slice(0, 300).map((pair) => [...pair.names, number(pair)]);
  byId(kind).append(table(["Left", "Right", [head, 0]], cells));
  byId(kind).parentElement.hidden = !cells.length;
}

if (report.within) {
  document.title = "Ieum: duplicates";
  document.querySelector("h1").textContent = "Duplicates";
  ["Record", "Same as"].forEach((name, at) => (document.querySelectorAll("#pairs th")[at].textContent = name));
}
byId("outcome").textContent = report.outcome;
if (report.contradicted.length) {
  byId("alarm").textContent = `Seeds that the evidence contradicts: ${figure(report.contradicted.length)}. They head the list of seeds below.`;
}
byId("summary").append(...report.summary.map((line) => element("div", {}, line)));
showLearned("columns", "% agree", ({ agreement }) => (agreement === null ? "" : 100 * agreement));
for (const kind of ["relations", "characters"]) showLearned(kind, "Seen", ({ count }) => count);
showHistogram();
