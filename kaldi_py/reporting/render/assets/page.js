// The address holds the view, as in `#utterances?show=D&page=2`, so links, Back and reload all work.
// Only one page of the list is in the document, which keeps any size quick.
const PAGE_SIZE = 50;
const FIRST_PAIRS = 1000;
const MOST_PRINTED = 10000;

const byId = (id) => document.getElementById(id);
const form = byId("controls");
const controls = form.elements;
const pageLinks = [...document.querySelectorAll("a")];

const query = () => location.hash.split("?")[1] ?? "";
const currentView = () => Object.fromEntries(new URLSearchParams(query()));
let matches = [];
let page = 1;

// The links of a table or list are one tab stop.
function setTabStop(entries, stop = entries.querySelector("a")) {
  for (const link of entries.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
}

function showList(first = (page - 1) * PAGE_SIZE, size = PAGE_SIZE, pairs = FIRST_PAIRS) {
  const view = currentView();
  const shown = matches.slice(first, first + size);
  const range = { first: first + 1, last: first + shown.length, count: matches.length };
  byId("list").replaceChildren(...shown.map((one) => utteranceElement(one, view, pairs)));
  byId("list").scrollTop = 0;
  setTabStop(byId("list"));
  byId("range").textContent = shown.length ? fill(text.range, range) : text.empty;
  byId("previous").disabled = first === 0;
  byId("next").disabled = range.last >= matches.length;
}

function showView() {
  const view = currentView();
  if (controls.search.value !== (view.search ?? "")) controls.search.value = view.search ?? "";
  for (const select of form.querySelectorAll("select")) {
    select.value = view[select.name] ?? select.options[0].value;
  }
  controls.reverse.checked = "reverse" in view;
  for (const link of document.querySelectorAll("nav a")) {
    link.hash = link.hash.split("?")[0] + (query() && `?${query()}`);
  }
  matches = utterancesIn(view);
  page = Math.max(1, Math.min(parseInt(view.page) || 1, Math.ceil(matches.length / PAGE_SIZE)));
  byId("filters").replaceChildren(...filterElements(view));
  showList();
}

// `control` names what changed the view. Typing makes one entry in the history, not one per letter.
function go(view, control) {
  const given = Object.entries(view).filter(([, value]) => value !== undefined);
  const isTyping = control === "search" && history.state?.control === control;
  const address = `#utterances${given.length ? "?" : ""}${new URLSearchParams(given)}`;
  history[isTyping ? "replaceState" : "pushState"]({ control }, "", address);
  showView();
}

// An entry of the history has no state when a link has just made it.
function arrive() {
  showView();
  if (history.state) return pageLinks[history.state.link]?.focus({ preventScroll: true });
  history.replaceState({}, "");
  const heading = byId(location.hash.slice(1).split("?")[0])?.querySelector("h2");
  heading?.setAttribute("tabindex", "-1");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView();
}

function turnPage(step) {
  go({ ...currentView(), page: page + step }, "page");
  if (document.activeElement.matches(":disabled, body")) byId(step > 0 ? "previous" : "next").focus();
}

form.oninput = ({ target }) => {
  const { name, value, checked, selectedIndex } = target;
  let view = { ...currentView(), page: undefined };
  if (name === "search") {
    // A search leaves behind what a click selected, and keeps what was chosen in this form.
    const { show, group, sort, reverse } = view;
    view = history.state?.control ? { show, group, sort, reverse } : { sort, reverse };
  }
  const isDefault = name === "reverse" ? !checked : selectedIndex === 0 || !value;
  go({ ...view, [name]: isDefault ? undefined : value }, name);
};
form.onsubmit = (event) => event.preventDefault();
byId("reset-all").onclick = () => go({}, "reset");
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link) history.replaceState({ ...history.state, link: pageLinks.indexOf(link) }, "");
  else if (getSelection().isCollapsed) target.closest("tr, .finding")?.querySelector("a")?.click();
});

for (const entries of document.querySelectorAll(".entries")) {
  setTabStop(entries);
  entries.addEventListener("focusin", ({ target }) => {
    if (target.matches("a")) setTabStop(entries, target);
  });
  entries.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const links = [...entries.querySelectorAll("a")];
    const at = links.indexOf(event.target);
    const next = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key]];
    next?.focus();
    if (next) event.preventDefault();
  });
}

for (const { id, name, labels } of breakdowns) {
  const options = Object.assign(element("optgroup", ""), { label: name });
  for (const label of labels) options.append(new Option(label ?? text.not_listed, `${id}:${label ?? ""}`));
  controls.group.append(options);
}
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => showList(0, MOST_PRINTED, Infinity));
addEventListener("afterprint", () => showList());
arrive();
