// The list of utterances. Only one page of it is ever in the document, so any size stays quick,
// and users' text enters only through textContent.
const PAGE_SIZE = 50;
const FIRST_PAIRS = 1000;
const GAP = "∗∗∗";

const byId = (id) => document.getElementById(id);
const { text, spaced, breakdowns, utterances: rows } = JSON.parse(byId("data").textContent);
const form = byId("controls");
const controls = form.elements;

// Characters are stored with spaces between them, which nobody types into a search.
const searchable = (string) => (spaced ? string : string.replaceAll(" ", "")).toLowerCase();
const fill = (sentence, values) =>
  sentence.replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString("en"));

const utterances = rows.map(([key, mark, steps, reference, hypothesis], index) => {
  const errors = steps.replaceAll("C", "").length;
  const length = steps.replaceAll("I", "").length;
  const rate = errors && errors / length;
  const content = searchable(`${key}\n${reference}\n${hypothesis}`);
  return { index, key, mark, steps, reference, hypothesis, errors, length, rate, content };
});

const collator = new Intl.Collator("en", { numeric: true });
const ORDERS = {
  errors: (a, b) => a.index - b.index,
  rate: (a, b) => b.rate - a.rate || a.index - b.index,
  length: (a, b) => b.length - a.length,
  key: (a, b) => collator.compare(a.key, b.key),
};

let matches = [];
let page = 0;
// The mistake that was clicked in a table. With no hypothesis, any will do.
let mistake = null;

function pairsOf({ steps, reference, hypothesis }) {
  const said = reference.split(" ").values();
  const heard = hypothesis.split(" ").values();
  return Array.from(steps, (step) => ({
    step,
    reference: step === "I" ? "" : said.next().value,
    hypothesis: step === "D" ? "" : heard.next().value,
  }));
}

function isMistake({ reference, hypothesis }) {
  return reference === mistake.reference && hypothesis === (mistake.hypothesis ?? hypothesis);
}

function isShown(utterance, show) {
  if (show === "all") return true;
  if (show === "wrong") return utterance.errors > 0;
  if (show === "right") return utterance.errors === 0;
  return utterance.mark === show || utterance.steps.includes(show);
}

function element(tag, className, content = "") {
  return Object.assign(document.createElement(tag), { className, textContent: content });
}

function pairElement(pair) {
  if (pair.step === "C") return element("span", "C", pair.reference);
  const className = mistake && isMistake(pair) ? `${pair.step} found` : pair.step;
  return element("span", className, `${pair.reference || GAP}\n${pair.hypothesis || GAP}`);
}

function alignmentElement(pairs, limit) {
  const line = element("div", "pairs");
  for (const pair of pairs.slice(0, limit)) line.append(pairElement(pair));
  if (pairs.length > limit) {
    const more = element("button", "", fill(text.whole, { count: pairs.length }));
    more.onclick = () => line.replaceWith(alignmentElement(pairs, pairs.length));
    line.append(more);
  }
  return line;
}

function utteranceElement(utterance) {
  const { index, key, mark, errors, length, rate } = utterance;
  const percent = length ? `${(100 * rate).toFixed(1)}%` : "–";
  const title = element("p", "");
  title.append(element("strong", "", key), element("span", "", `${percent} [${errors}/${length}]`));
  for (const { name, labels, groupOf, numeric } of breakdowns) {
    if (!numeric) title.append(element("span", "hint", `${name} ${labels[groupOf[index]]}`));
  }
  if (mark) title.append(element("span", "tag mark", text[mark]));
  const item = element("article", "utterance");
  item.append(title, alignmentElement(pairsOf(utterance), FIRST_PAIRS));
  return item;
}

function showPage(number) {
  page = number;
  const first = page * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const range = { first: first + 1, last: first + shown.length, count: matches.length };
  byId("list").replaceChildren(...shown.map(utteranceElement));
  byId("list").scrollTop = 0;
  byId("range").textContent = shown.length ? fill(text.range, range) : text.empty;
  byId("previous").disabled = page === 0;
  byId("next").disabled = range.last >= matches.length;
}

function update() {
  const search = searchable(controls.search.value.trim());
  const show = controls.show.value;
  const [factor, group] = controls.group.value.split(":").map(Number);
  matches = utterances.filter(
    (utterance) =>
      isShown(utterance, show) &&
      utterance.content.includes(search) &&
      (group === undefined || breakdowns[factor].groupOf[utterance.index] === group) &&
      (!mistake || (utterance.errors > 0 && pairsOf(utterance).some(isMistake))),
  );
  matches.sort(ORDERS[controls.sort.value]);
  if (controls.reverse.checked) matches.reverse();
  byId("pair").hidden = !mistake;
  byId("pair").textContent =
    mistake && `${mistake.reference || GAP} → ${(mistake.hypothesis ?? "…") || GAP}`;
  showPage(0);
}

// `choice` is the dataset of a table row or button: a mistake, or values for the controls.
function select(choice) {
  form.reset();
  mistake = "reference" in choice ? choice : null;
  for (const name of ["search", "show", "group"]) {
    if (name in choice) controls[name].value = choice[name];
  }
  update();
  byId("utterances").scrollIntoView();
}

breakdowns.forEach(({ name, labels }, factor) => {
  const options = Object.assign(element("optgroup", ""), { label: name });
  labels.forEach((label, group) => options.append(new Option(label, `${factor}:${group}`)));
  controls.group.append(options);
});
for (const entry of document.querySelectorAll("tr[tabindex], [data-show]")) {
  entry.onclick = () => select(entry.dataset);
  entry.onkeydown = (event) => event.key === "Enter" && select(entry.dataset);
}
form.oninput = update;
form.onsubmit = (event) => event.preventDefault();
byId("reset-all").onclick = () => select({});
byId("previous").onclick = () => showPage(page - 1);
byId("next").onclick = () => showPage(page + 1);
update();
