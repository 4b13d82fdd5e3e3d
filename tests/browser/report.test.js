import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, assertAccessible, demo, fileAddress, ieum, open, path, photograph, read, write } from "./harness.js";

const BETTY = '"""俏""Betty"=y';
const pairs = (matches) => matches.trim().split("\n").slice(1).map((row) => row.split("\t", 2).join("="));
const row = (page, text) => page.locator(".match", { hasText: text });
const press = (line, name) => line.getByRole("button", { name }).click();
const texts = (page, selector) => page.locator(selector).allTextContents();

async function exportSeeds(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  await download.saveAs(path("seeds.tsv"));
  return read("seeds.tsv").trim().split("\n").slice(1).sort();
}

/** Three people on both sides, of whom Grace is a seed, and a second Betty on the right. */
function alignPeople(...flags) {
  write("a.tsv", 'id\tname\n=1+1\tAda Lovelace\n"俏"Betty\tBetty Holberton\nc\tGrace Hopper\n');
  write("b.tsv", "id\tname\nx\tAda Lovelace\ny\tBetty Holberton\nz\tGrace Hopper\nw\tBetty Jennings\n");
  write("given.tsv", "c\tz\n");
  const seeds = flags.length ? flags : ["--seeds", "given.tsv"];
  return pairs(ieum("align", "a.tsv", "b.tsv", "--left-encoding", "utf-8", "--report", "people.html", ...seeds));
}

test("a report puts doubtful matches first, finds one and says why", async (t) => {
  const found = pairs(ieum("align", demo("zh.tsv"), demo("ko.tsv"), "--report", "demo.html"));
  const page = await open(t, fileAddress("demo.html"));
  assert.match((await texts(page, ".role")).slice(0, 30).join(), /Near miss.*Match|Match.*Near miss/);
  await page.locator(".match").nth(1).click({ position: { x: 9, y: 9 } });
  await assertAccessible(page);
  await page.evaluate(() => scrollTo(0, 0));
  await photograph(page, "report.png", 860);

  await page.selectOption("#view", "matches");
  assert.match(await page.textContent("#status"), new RegExp(`Showing 100 of ${found.length}\\.`));
  await page.click("#more");
  const confidences = await texts(page, ".match > .number");
  assert.equal(confidences.filter((it) => /^\d\.\d{3}$/.test(it)).length, Math.min(200, found.length));
  assert.deepEqual(confidences, confidences.toSorted());
  assert.match(await page.textContent("#characters"), /国국/);

  await page.fill("#search", "파리".normalize("NFD"));
  await row(page, "巴黎").first().press("Enter");
  assert.match(await page.textContent(".why"), /Matched neighbours.*凯旋门.*개선문.*Names.*Runners-up/);

  await page.goto("about:blank");
  await page.goBack();
  assert.match(await page.locator(".match").first().textContent(), /巴黎.*파리/);
  assert.equal(await page.inputValue("#view"), "matches");
});

test("a search finds either form of a character and any label, whole names first", async (t) => {
  write("zh.csv", "id,name\n1,美國海軍\n2,美國\n3,中國\n4,韓國\n");
  write("ko.csv", "id,name\na,미국 해군\nb,미국\nc,중국\nd,한국\n");
  write("more.tsv", "d\tSouth Korea\n");
  ieum("align", "zh.csv", "ko.csv", "--right-labels", "more.tsv", "--report", "forms.html");
  const page = await open(t, fileAddress("forms.html"));
  for (const [text, first] of [["korea", /韓國.*한국/], ["美国", /美國 2.*미국 b/], ["美國", /美國 2.*미국 b/]]) {
    await page.fill("#search", text);
    assert.match(await page.locator(".match").first().textContent(), first);
  }
  assert.ok((await texts(page, ".role")).includes("Runner-up"));
  await page.locator(".match").first().press("Enter");
  assert.match(await page.textContent(".why"), /國→국/);
});

test("the keyboard alone reviews and undoes, and other keys are left to the browser", async (t) => {
  alignPeople();
  const page = await open(t, fileAddress("people.html"));
  const focused = () => page.evaluate(() => document.activeElement.className);
  const keys = async (...names) => { for (const name of names) await page.keyboard.press(name); };
  await page.focus("#export");
  await keys("Tab");
  assert.equal(await focused(), "match");
  await keys("Tab");
  assert.equal(await focused(), "same");
  await keys("Space", "j", "r");
  assert.deepEqual(await texts(page, "[aria-pressed=true]"), ["Accept", "Reject"]);
  await keys("u", "k", "u");
  assert.deepEqual(await texts(page, "[aria-pressed=true]"), []);
  await page.evaluate(() => addEventListener("keydown", (event) => (window.swallowed ||= event.defaultPrevented)));
  await keys("Control+c", "Control+a", "ArrowDown", "Space");
  assert.equal(await page.evaluate(() => window.swallowed), false);
});

test("decisions outlive a reload and a rerun, steer it, and can be reversed", async (t) => {
  assert.deepEqual(alignPeople(), [BETTY, "'=1+1=x", "c=z"]);
  const page = await open(t, fileAddress("people.html"));
  await page.selectOption("#view", "matches");
  await press(row(page, "Ada"), "Reject");
  await page.reload();
  assert.deepEqual(await texts(page, "[aria-pressed=true]"), ["Reject"]);
  assert.match(await row(page, "Grace").textContent(), /Seed/);
  assert.deepEqual(await exportSeeds(page), ["'=1+1\tx\tdifferent\tyes", "c\tz\tsame\tno"]);
  await press(row(page, "Betty"), "Accept");

  assert.deepEqual(alignPeople("--seeds", "seeds.tsv"), [BETTY, "c=z"]);
  await page.reload();
  await page.selectOption("#view", "decided");
  assert.equal(await page.locator(".match").count(), 2);
  assert.match(await row(page, "not exported").textContent(), /Betty/);
  await press(row(page, "Ada"), "Reject");
  assert.equal((await exportSeeds(page)).length, 2);
  assert.deepEqual(alignPeople("--seeds", "seeds.tsv", "--encoding", "gb18030"), [BETTY, "'=1+1=x", "c=z"]);

  const elsewhere = await open(t, fileAddress("people.html"));
  await elsewhere.selectOption("#view", "decided");
  assert.match((await texts(elsewhere, ".match")).join("|"), /^[^|]*Betty[^|]*Accepted[^|]*$/);
});

test("two tabs keep each other's decisions", async (t) => {
  alignPeople();
  const first = await open(t, fileAddress("people.html"));
  const second = await open(t, fileAddress("people.html"), first);
  await press(row(first, "Ada"), "Accept");
  await press(row(second, "Betty"), "Reject");
  for (const page of [first, second]) {
    await page.getByText("Your decisions: 2").waitFor();
    await page.reload();
    assert.deepEqual((await texts(page, "[aria-pressed=true]")).sort(), ["Accept", "Reject"]);
  }
});

test("a runner-up has its own evidence, and displaces a match until it is undone", async (t) => {
  alignPeople();
  const page = await open(t, fileAddress("people.html"));
  const match = row(page, "Betty Holberton y");
  await press(match, "Accept");
  await match.press("Enter");
  const rival = row(page, /Betty Jennings w\d/);
  await rival.press("Enter");
  const [own, others] = await texts(page, ".why .columns");
  assert.notEqual(own, others);
  await press(rival, "Accept");
  assert.match(await page.textContent(".displaced"), /Betty Holberton y.*displaced by/);
  assert.match((await exportSeeds(page)).join(), /^[^,]*\tw\tsame\tyes,c\tz\tsame\tno$/);
  await page.click("#undo");
  assert.equal(await page.locator(".displaced").count(), 0);
  assert.match((await exportSeeds(page)).join(), /^[^,]*\ty\tsame\tyes,c\tz\tsame\tno$/);
});

test("contradicted seeds and changes have views of their own", async (t) => {
  write("wrong.tsv", "c\tx\n");
  write("old.tsv", "c\tz\n");
  alignPeople("--seeds", "wrong.tsv", "--previous", "old.tsv");
  const page = await open(t, fileAddress("people.html"));
  await page.selectOption("#view", "seeds");
  assert.deepEqual(await texts(page, ".role"), ["Seed, contradicted, was Grace Hopper"]);
  await page.selectOption("#view", "changes");
  assert.match((await texts(page, ".role")).join("|"), /dropped\|Seed.*\|Match, added/);
});

test("a report shows markup as text", async (t) => {
  write("markup.tsv", "head\trelation\ttail\n" + MARKUP.map((label) => `${label}\t${label}\thub\n`).join(""));
  ieum("align", "markup.tsv", "markup.tsv", "--report", "markup.html");
  const page = await open(t, fileAddress("markup.html"));
  await page.locator(".match", { hasText: "hub" }).first().press("Enter");
  for (const label of MARKUP) assert.ok((await page.textContent(".why")).includes(label), label);
  assert.equal(await page.locator("b").count(), 0);
  assert.equal(await page.title(), "Ieum: alignment report");
});

test("a report of duplicates exports a decision that parts a cluster", async (t) => {
  const people = ["Ada Lovelace\t1815", "Ada Lovelace\t1815", "Grace Hopper\t1906", "Alan Turing\t1912", "Edsger Dijkstra\t1930"];
  write("one.tsv", `id\tname\tborn\n${people.map((person, at) => `p${at}\t${person}\n`).join("")}`);
  const clusters = (...flags) => new Set(pairs(ieum("dedupe", "one.tsv", ...flags)).map((it) => it.split("=")[1])).size;
  assert.equal(clusters("--report", "duplicates.html"), 4);
  const page = await open(t, fileAddress("duplicates.html"));
  await page.selectOption("#view", "matches");
  await assertAccessible(page);
  await press(row(page, "Ada"), "Reject");
  assert.match((await exportSeeds(page)).join(), /^p[01]\tp[01]\tdifferent\tyes$/);
  assert.equal(clusters("--seeds", "seeds.tsv"), 5);
});
