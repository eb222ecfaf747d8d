// Filters, sorts and draws utterances. Users' text enters the document only as text nodes.
const GAP = "∗∗∗";
const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}]/u;
const { text, breakdowns, findings } = data;

const fill = (sentence, values) =>
  sentence.replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString("en"));

// In a comparison, a step in lower case is an error that the other system does not make.
function alignmentOf([steps, reference, hypothesis], system) {
  const errors = steps.replaceAll("C", "").length;
  const length = steps.replace(/i/gi, "").length;
  const ownError = ["fixed", "broken"][system];
  return { steps, reference, hypothesis, errors, length, rate: errors && errors / length, ownError };
}

const utterances = data.utterances.map(([key, mark, ...systems], index) => {
  const alignments = systems.map(alignmentOf);
  const change = alignments.at(-1).errors - alignments[0].errors;
  return { ...alignments[0], index, key, mark, alignments, change };
});

const groups = new Map(
  breakdowns.flatMap(({ id, name, labels, groupOf }) =>
    labels.map((label, place) => [`${id}:${label ?? ""}`, { name, label, groupOf, place }]),
  ),
);

const collator = new Intl.Collator("en", { numeric: true });
// Sorting is stable, and the data come with the most errors or the largest change first.
const ORDERS = new Map([
  ["rate", (a, b) => b.rate - a.rate || 0],
  ["length", (a, b) => b.length - a.length],
  ["key", (a, b) => collator.compare(a.key, b.key)],
]);
const SHOWN = new Map([
  ["wrong", ({ errors }) => errors > 0],
  ["right", ({ errors }) => errors === 0],
  ["better", ({ change }) => change < 0],
  ["worse", ({ change }) => change > 0],
  ["fixed", ({ alignments }) => /[sdi]/.test(alignments[0].steps)],
  ["broken", ({ alignments }) => /[sdi]/.test(alignments.at(-1).steps)],
]);

function pairsOf({ steps, reference, hypothesis, ownError }) {
  const said = reference.split(" ").values();
  const heard = hypothesis.split(" ").values();
  return Array.from(steps, (letter) => {
    const step = letter.toUpperCase();
    return {
      step,
      change: step === letter ? "" : ownError,
      reference: step === "I" ? "" : said.next().value,
      hypothesis: step === "D" ? "" : heard.next().value,
    };
  });
}

// A view with a reference and no hypothesis takes that word, whatever it became.
function isMistake(pair, { reference, hypothesis = pair.hypothesis, show }) {
  if (["fixed", "broken"].includes(show) && pair.change !== show) return false;
  return pair.step !== "C" && pair.reference === reference && pair.hypothesis === hypothesis;
}

const sides = ({ alignments }) => alignments.flatMap((one) => [one.reference, one.hypothesis]);

// For each parameter of a view that selects utterances, the test that its value makes.
const FILTERS = {
  utterance: (key) => (one) => one.key === key,
  show: (show) => SHOWN.get(show) ?? ((one) => one.mark === show || one.steps.includes(show)),
  group(id) {
    const group = groups.get(id);
    return (one) => group && group.groupOf[one.index] === group.place;
  },
  finding(number) {
    const indexes = new Set(findings[number - 1]?.utterances);
    return (one) => indexes.has(one.index);
  },
  keyword: (keyword) => (one) => sides(one).some((side) => ` ${side} `.includes(` ${keyword} `)),
  reference: (_, view) => (one) =>
    one.alignments.some((each) => each.errors && pairsOf(each).some((p) => isMistake(p, view))),
  search(typed) {
    const search = searchable(typed);
    return (one) =>
      (one.content ??= [one.key, ...sides(one)].map(searchable).join("\n")).includes(search);
  },
};

function utterancesIn(view) {
  const tests = Object.entries(FILTERS)
    .filter(([name]) => name in view)
    .map(([name, testFor]) => testFor(view[name], view));
  const matches = utterances.filter((one) => tests.every((test) => test(one)));
  if (ORDERS.has(view.sort)) matches.sort(ORDERS.get(view.sort));
  return view.reverse ? matches.reverse() : matches;
}

// The pairs that show why the view lists their utterance.
function foundPairs(pairs, view) {
  const finding = findings[view.finding - 1];
  const found = new Set(pairs.filter((pair) => isMistake(pair, finding ?? view)));
  const search = searchable(view.search ?? "");
  const keywords = view.keyword ? [view.keyword] : (finding?.words ?? []);
  for (const side of ["reference", "hypothesis"]) {
    const present = pairs.filter((pair) => pair[side]);
    const units = present.map((pair) => pair[side]);
    const places = keywords.flatMap((keyword) => placesOfKeyword(units, keyword));
    for (const place of places.concat(search ? placesOfText(units, search) : [])) {
      found.add(present[place]);
    }
  }
  return found;
}

function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function pairElement(pair, isFound) {
  const { step, change, reference, hypothesis } = pair;
  const words = step === "C" ? reference : `${reference || GAP}\n${hypothesis || GAP}`;
  return element("span", [step, change, isFound ? "found" : ""].join(" ").trim(), words);
}

// Numbers, signs and tags have none of their own.
function directionOf({ reference, hypothesis }) {
  const word = reference || hypothesis;
  return RIGHT_TO_LEFT.test(word) ? "rtl" : /^[^<[]*\p{L}/u.test(word) ? "ltr" : "";
}

// It runs the way most of its words do. Words in a row that run the other way keep their order.
function alignmentElement(pairs, found, limit) {
  const directions = pairs.map(directionOf);
  const count = (direction) => directions.filter((each) => each === direction).length;
  const line = element("div", "pairs");
  line.dir = count("rtl") >= (count("ltr") || 1) ? "rtl" : "ltr";
  let run = line;
  pairs.slice(0, limit).forEach((pair, place) => {
    const dir = directions[place] || run.dir;
    if (dir === line.dir) run = line;
    else if (run === line) run = line.appendChild(Object.assign(element("bdo", ""), { dir }));
    run.append(pairElement(pair, found.has(pair)));
  });
  if (pairs.length > limit) {
    const more = element("button", "", fill(text.whole, { count: pairs.length }));
    more.onclick = () => {
      const whole = Object.assign(alignmentElement(pairs, found, Infinity), { tabIndex: -1 });
      line.replaceWith(whole);
      whole.focus({ preventScroll: true });
    };
    line.append(more);
  }
  return line;
}

const rateOf = ({ errors, length, rate }) =>
  `${length ? `${(100 * rate).toFixed(1)}%` : "–"} [${errors}/${length}]`;

// `limit` is the number of pairs that are drawn before they are asked for.
function utteranceElement(utterance, view, limit) {
  const { index, key, mark, alignments, change } = utterance;
  const link = element("a", "", element("strong", "", element("bdi", "", key)));
  link.href = `#utterances?${new URLSearchParams({ utterance: key })}`;
  const isCompared = alignments.length > 1;
  const summary = isCompared ? fill(text.difference, { change: signed(change) }) : rateOf(utterance);
  const title = element("p", "", link, element("span", "", summary));
  for (const { name, labels, groupOf, numeric } of breakdowns) {
    const label = element("bdi", "", labels[groupOf[index]] ?? text.not_listed);
    if (!numeric) title.append(element("span", "hint", `${name} `, label));
  }
  if (mark) title.append(element("span", "tag mark", text[mark]));
  const systems = alignments.map((alignment, system) => {
    const pairs = pairsOf(alignment);
    const line = alignmentElement(pairs, foundPairs(pairs, view), limit);
    const caption = element("p", "hint", `${"AB"[system]} ${rateOf(alignment)}`);
    return isCompared ? element("div", "", caption, line) : line;
  });
  return element("article", "utterance", title, element("div", "systems", ...systems));
}

const signed = (number) => number.toLocaleString("en", { signDisplay: "exceptZero" });

// What the view selects, in words. Each text is isolated, lest right-to-left ones swap places.
function filterElements(view) {
  const { search, show, keyword, utterance, reference, hypothesis = "…" } = view;
  const group = groups.get(view.group);
  const descriptions = [
    view.finding && [findings[view.finding - 1]?.title ?? view.finding],
    reference !== undefined && [reference || GAP, "→", hypothesis || GAP],
    keyword && [text.keyword, asTyped(keyword)],
    utterance && [utterance],
    view.group && (group ? [group.name, group.label ?? text.not_listed] : [view.group]),
    show && [text[show] ?? show],
    search && [text.searched, search],
  ];
  return descriptions
    .filter(Boolean)
    .map((parts) => element("span", "tag", ...parts.flatMap((one) => [element("bdi", "", one), " "])));
}
