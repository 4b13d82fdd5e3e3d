// The table of pairs.

const ROWS_PER_PAGE = 100;
const byConfidence = (list, direction) => list.sort((a, b) => direction * (a.confidence - b.confidence));
const VIEWS = {
  questions: () => listed("questions"),
  matches: () => byConfidence(listed("matches"), 1),
  misses: () => byConfidence(listed("questions").filter(({ is }) => !is.matches), -1),
  decided: () => rows.filter(decided),
  seeds: () => [...new Set([...listed("contradicted"), ...listed("seeds")])].filter(({ is }) => is.contradicted || !is.reviewed),
  changes: () => [...report.changed.flat().map((at) => rows[at]), ...listed("dropped"), ...listed("added")],
};
/** From these, a search looks at every pair. */
const GENERAL_VIEWS = ["questions", "matches", "misses"];

let inView = [];
let shown = 0;

function role(row) {
  const { is, was } = row;
  const kind = is.seeds ? (is.reviewed ? "Accepted" : "Seed")
    : is.different ? "Rejected" : is.matches ? "Match" : is.questions ? "Near miss" : "Runner-up";
  const notes = [is.contradicted && "contradicted", is.added && "added", is.dropped && "dropped", was && `was ${was.name}`];
  const rival = displacer(row);
  if (rival) notes.push(`displaced by ${rival.ends.map(({ name }) => name).join(" and ")}`);
  return [kind, ...notes.filter(Boolean)].join(", ");
}

/** Shows a row's runners-up as rows one level down, each of which opens to its own evidence. */
function toggle(line) {
  const opens = line.ariaExpanded !== "true";
  line.ariaExpanded = String(opens);
  if (opens) {
    const rivals = line.ariaLevel === "1" ? runnersUp(line.row).map((row) => lineOf(row, 2)) : [];
    const heading = rivals.length ? element("h3", {}, "Runners-up") : "";
    line.opened = [element("tr", { className: "why" }, element("td", { colSpan: 5 }, evidence(line.row), heading)), ...rivals];
    line.after(...line.opened);
  } else {
    for (const inner of line.opened) for (const node of [inner, ...(inner.opened ?? [])]) node.remove();
  }
  showDecisions();
}

function lineOf(row, level) {
  const button = (verdict, text) => {
    const onclick = (event) => {
      event.stopPropagation();
      decide(row, verdict);
      showDecisions();
    };
    return element("button", { className: verdict, onclick }, text);
  };
  const cell = (className, ...children) => element("td", { className }, ...children);
  const properties = { className: level === 1 ? "match" : "match rival", tabIndex: 0, ariaLevel: String(level), ariaExpanded: "false", row };
  const line = element("tr", properties,
    ...row.ends.map((entity) => cell("", named(entity))),
    cell("number", row.confidence === null ? "" : figure(row.confidence, 3)),
    cell("role"),
    cell("verdict", button("same", "Accept"), " ", button("different", "Reject"), element("small", {})));
  // A click that ends a selection is for copying.
  line.onclick = () => getSelection().isCollapsed && toggle(line);
  return line;
}

function showDecisions() {
  for (const line of document.querySelectorAll(".match")) {
    line.classList.toggle("displaced", Boolean(displacer(line.row)));
    line.querySelector(".role").textContent = role(line.row);
    line.querySelector(".verdict small").textContent = isUnexported(line.row) ? "not exported" : "";
    for (const button of line.querySelectorAll("button")) button.ariaPressed = String(verdictOf(line.row) === button.className);
  }
  const [all, unexported] = [rows.filter(decided), [...decisions.keys()].filter(isUnexported)].map(({ length }) => figure(length));
  const warning = isStorageRefused ? " This browser will not keep them: export before you close the page." : "";
  byId("status").textContent = `Showing ${figure(shown)} of ${figure(inView.length)}. Your decisions: ${all}, not exported: ${unexported}.${warning}`;
  byId("undo").disabled = !undoable.length;
}

function showMore() {
  byId("rows").append(...inView.slice(shown, shown + ROWS_PER_PAGE).map((row) => lineOf(row, 1)));
  shown = Math.min(inView.length, shown + ROWS_PER_PAGE);
  byId("more").hidden = shown === inView.length;
  showDecisions();
}

function showView() {
  const [view, text] = [byId("view").value, byId("search").value];
  history.replaceState({ view, text }, "");
  inView = text.trim() ? search(GENERAL_VIEWS.includes(view) ? rows : VIEWS[view](), text.trim()) : VIEWS[view]();
  shown = 0;
  byId("rows").replaceChildren();
  showMore();
}

/** Browsers restore controls at different moments, so the page's own entry in the history rules. */
function restoreView() {
  const offered = [...byId("view").options].map(({ value }) => value);
  byId("view").value = offered.includes(history.state?.view) ? history.state.view : report.questions.length ? "questions" : "matches";
  byId("search").value = history.state?.text ?? "";
  loadDecisions();
  showView();
}

for (const view of ["seeds", "changes"]) if (!VIEWS[view]().length) document.querySelector(`[value=${view}]`).remove();
byId("search").oninput = byId("view").onchange = showView;
byId("more").onclick = showMore;
byId("undo").onclick = () => [undo(), showDecisions()];
byId("export").onclick = () => [exportSeeds(), showDecisions()];
addEventListener("storage", () => [loadDecisions(), showDecisions()]);
addEventListener("pageshow", (event) => event.persisted && restoreView());
restoreView();
