// A reviewer's keys. They act only while the focus is in the table, and leave all others alone.

function move(line, step) {
  const lines = () => [...document.querySelectorAll(".match")];
  const at = lines().indexOf(line) + step;
  if (at === lines().length) showMore();
  lines()[at]?.focus();
}

function answer(line, verdict) {
  if (verdictOf(line.row) !== verdict) decide(line.row, verdict);
  move(line, 1);
}

function undoAndReturn() {
  const row = undo();
  [...document.querySelectorAll(".match")].find((line) => line.row === row)?.focus();
}

const KEYS = {
  j: (line) => move(line, 1),
  k: (line) => move(line, -1),
  a: (line) => answer(line, "same"),
  r: (line) => answer(line, "different"),
  u: undoAndReturn,
};

byId("rows").addEventListener("keydown", (event) => {
  const line = event.target.closest(".match");
  // With a Korean or Chinese input method on, only the key's place says which letter it bears.
  const letter = (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^Key/, "")).toLowerCase();
  const action = event.key === "Enter" && event.target === line ? toggle : KEYS[letter];
  if (!line || !action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(line);
  showDecisions();
});
