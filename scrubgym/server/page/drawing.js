// Elements from data. All text goes in as text nodes, so none of it is ever read as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const option = (value, label = value) => element("option", { value }, label);
export const labelled = (text, control) => element("label", {}, `${text} `, control);
export const button = (text, onclick, attributes) =>
  Object.assign(element("button", { type: "button", ...attributes }, text), { onclick });
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const note = (text) => element("p", { class: "soft" }, text);
export const code = (text) => element("pre", {}, ...visible(text, /([\u200b-\u200f\u2060\ufeff])/));

// Every other piece of a split on one group is what the group matched.
const marked = (text, pattern, mark) =>
  text.split(pattern).map((piece, position) => (position % 2 ? mark(piece) : piece));

export const prose = (text) => marked(text, /`([^`\n]+)`/, (name) => element("code", {}, name));

const HARD_TO_SEE = /(^\s+|\s+$| {2,}|[^\S ]+|[\u200b-\u200f\u2060\xad]+)/;

function visible(text, pattern = HARD_TO_SEE) {
  const named = (char) => `U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return marked(text, pattern, (run) => element("mark", { title: [...run].map(named).join(" ") }, run));
}

function cell(value, kind = "") {
  if (value === null) return element("td", { class: `null ${kind}` }, "null");
  return element("td", { class: kind }, element("div", {}, ...visible(String(value))));
}

// `kindOf` gives a cell's class from its row and its column's position.
export function grid({ columns, rows, total = rows.length, error }, kindOf = () => "") {
  if (error) return [note(`It cannot be shown: ${error}.`)];
  if (!columns.length) return [note("No rows.")];
  const head = element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)));
  const body = rows.map((row) => element("tr", {}, ...row.map((v, at) => cell(v, kindOf(row, at)))));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  if (!total) return [table, note("No rows.")];
  return total > rows.length ? [table, note(`The first ${rows.length} of ${total} rows.`)] : [table];
}

// A table task's rows keep their `_row`, so the cells that a step changed can be picked out.
export function changesSince(before, now) {
  const old = new Map(before?.rows.map((row) => [row[0], row]));
  const places = now.columns.map((name) => before?.columns.indexOf(name));
  return (row, at) => (old.has(row[0]) && old.get(row[0])[places[at]] !== row[at] ? "changed" : "");
}

export function figures(values) {
  const pair = ([name, value]) =>
    element("div", {}, element("dt", {}, name.replaceAll("_", " ")), element("dd", {}, value));
  return Object.entries(values).map(pair);
}

// `views` is a list of [title, function that gives the panel's content].
export function tabs(bar, panel, views, chosen) {
  const buttons = views.map(([title], at) => element("button", { role: "tab", id: `tab-${at}` }, title));
  const choose = (at) => {
    buttons.forEach((tab, position) => {
      tab.setAttribute("aria-selected", position === at);
      tab.tabIndex = position === at ? 0 : -1;
    });
    bar.scrollLeft = buttons[at].offsetLeft - (bar.clientWidth - buttons[at].clientWidth) / 2;
    panel.setAttribute("aria-labelledby", `tab-${at}`);
    // A table stays where it was scrolled to when a step redraws it.
    const [left, top] = panel.dataset.title === views[at][0] ? [panel.scrollLeft, panel.scrollTop] : [0, 0];
    panel.dataset.title = views[at][0];
    panel.replaceChildren(...views[at][1]());
    panel.scrollTo(left, top);
  };
  buttons.forEach((tab, at) => {
    tab.onclick = () => choose(at);
    tab.onkeydown = ({ key }) => {
      const next = (at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0) + views.length) % views.length;
      if (next === at) return;
      choose(next);
      buttons[next].focus();
    };
  });
  bar.replaceChildren(...buttons);
  choose(Math.max(0, views.findIndex(([title]) => title === chosen)));
}
