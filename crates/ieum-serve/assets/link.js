const DOUBTFUL_UNDER = 0.8;
const PATIENCE_SECONDS = 30;
/** A selection is asked about once it has stood this long, if it is no longer than a name can be. */
const SELECTION_MILLISECONDS = 350;
const LONGEST_SPAN = 100;
const ADVICE = { 413: "Link a shorter text.", 503: "Try again in a moment." };

// Offsets count code points, which JavaScript's own indices do not.
const length = (text) => Array.from(text).length;

let inFlight;

/** The linked document, or nothing if the request failed or a later one took its place. */
async function ask(query, document, activity) {
  inFlight?.abort();
  const own = (inFlight = new AbortController());
  const signal = AbortSignal.any([own.signal, AbortSignal.timeout(PATIENCE_SECONDS * 1000)]);
  [byId("status").textContent, byId("error").textContent, byId("details").hidden] = [activity, "", true];
  let problem;
  try {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(document), signal };
    const response = await fetch(`link?top=5&descriptions=true${query}`, request);
    if (response.ok) return await response.json();
    const { error } = await response.json().catch(() => ({ error: `status ${response.status}` }));
    problem = `${error}. ${ADVICE[response.status] ?? "Try again, or tell whoever runs the server."}`;
  } catch ({ name }) {
    if (own.signal.aborted) return undefined;
    problem = name === "TimeoutError"
      ? `no answer in ${PATIENCE_SECONDS} seconds. Try again, or with a shorter text.`
      : "the server cannot be reached. Check that ieum serve is running, and try again.";
  }
  [byId("status").textContent, byId("error").textContent] = ["", `Error: ${problem}`];
  return undefined;
}

/** `mark` is where the focus goes back to, if the mention has one. */
function showDetails(mention, mark) {
  const isAddress = /^https?:\/\//i.test(mention.url ?? "");
  const title = isAddress ? element("a", { href: mention.url, rel: "noreferrer" }, mention.title) : mention.title;
  const facts = [["Type", mention.type], ["Entity", mention.entity], ["Wikidata", mention.wikidata], ["Same as", mention.same_as]];
  if (mention.mention_probability < 1) facts.push(["Chance that it is a mention", mention.mention_probability.toFixed(3)]);
  const described = ({ title, description = "" }) => element("span", {}, title, element("small", {}, description));
  const choices = mention.candidates.map((candidate) => [described(candidate), candidate.confidence]);
  choices.push(["NIL: not in the knowledge base", mention.nil_probability]);
  const close = () => {
    byId("details").hidden = true;
    mark?.focus();
  };
  for (const other of document.querySelectorAll("mark")) other.ariaPressed = String(other === mark);
  Object.assign(byId("details"), { hidden: false, onkeydown: ({ key }) => void (key === "Escape" && close()) }).replaceChildren(
    element("h2", {}, mention.text, " → ", title ?? "NIL"),
    element("button", { id: "close", onclick: close }, "Close"),
    ...facts.filter(([, value]) => value).map(([name, value]) => element("div", { className: "faint" }, `${name}: ${value}`)),
    table(["Candidate", ["Chance", 3]], choices.sort((a, b) => b[1] - a[1])));
}

function highlighted(mention) {
  const choose = () => {
    showDetails(mention, mark);
    mark.scrollIntoView({ block: "nearest" });
    byId("details").focus({ preventScroll: true });
  };
  const onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    choose();
  };
  const [style, state] = mention.entity === null ? ["nil", "unknown"]
    : mention.confidence < DOUBTFUL_UNDER ? ["doubtful", "doubtful"] : ["", "linked"];
  const properties = { className: `name ${style}`, role: "button", tabIndex: 0, ariaLabel: `${mention.text}, ${mention.type}, ${state}` };
  const mark = element("mark", { ...properties, onclick: choose, onkeydown }, mention.text);
  mark.dataset.type = mention.type;
  return mark;
}

function show({ text, mentions }) {
  const characters = Array.from(text);
  let end = 0;
  for (const mention of mentions) {
    byId("linked").append(characters.slice(end, mention.start).join(""), highlighted(mention));
    end = mention.end;
  }
  byId("linked").append(characters.slice(end).join(""));
  byId("linked").lang = /\p{Script=Hangul}/u.test(text) ? "ko" : "zh";
  byId("legend").hidden = !mentions.length;
  byId("status").textContent = `Names found: ${figure(mentions.length)}. Choose one, or select any text, to see its candidates.`;
}

/** The text before, in and after what is selected in the box or in the result. */
function selected() {
  const [box, linked, selection] = [byId("text"), byId("linked"), getSelection()];
  const cut = (text, start, end) => [text.slice(0, start), text.slice(start, end), text.slice(end)];
  if (document.activeElement === box) return cut(box.value, box.selectionStart, box.selectionEnd);
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!linked.contains(range?.commonAncestorContainer ?? null)) return ["", "", ""];
  const before = new Range();
  before.setStart(linked, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = before.toString().length;
  return cut(linked.textContent, start, start + range.toString().length);
}

async function askAboutSelection() {
  const [before, span, after] = selected();
  if (!span.trim() || length(span) > LONGEST_SPAN || isLinking) return;
  const [start, end] = [length(before + span) - length(span.trimStart()), length(before + span.trimEnd())];
  const text = (before + span + after).toWellFormed();
  const answer = await ask("&spans=true", { text, mentions: [{ start, end }] }, "Asking about the selection…");
  if (!answer) return;
  byId("status").textContent = `Candidates for ${span.trim()}.`;
  showDetails(answer.mentions[0]);
}

let isLinking = false;
byId("form").onsubmit = async (event) => {
  event.preventDefault();
  if (isLinking) return;
  byId("linked").replaceChildren();
  [isLinking, byId("legend").hidden] = [true, true];
  const answer = await ask("", { text: byId("text").value.toWellFormed() }, "Linking…");
  isLinking = false;
  if (answer) show(answer);
};

let pause;
document.addEventListener("selectionchange", () => {
  clearTimeout(pause);
  pause = setTimeout(askAboutSelection, SELECTION_MILLISECONDS);
});
