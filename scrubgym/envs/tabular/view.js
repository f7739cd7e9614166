// The page's controls for a table. `server/page/controls.js` describes what this returns.

import { changesSince, element, option } from "./drawing.js";
import { fieldsOf } from "./fields.js";

const field = (title, control) => element("label", { class: "field" }, title, control);

export function controls({ forms }, draft) {
  const operation = element("select", { id: "operation" }, ...Object.keys(forms).map((name) => option(name)));
  const column = element("select", { id: "column" }, option(draft?.column ?? ""));
  const guide = element("p", { id: "guide", class: "soft" });
  const tip = element("p", { id: "tip", class: "soft" }, "Click a column to choose it. Double-click a cell to retype it.");
  const holder = element("div", { id: "params" });
  const names = element("datalist", { id: "column-names" });
  let params;
  let unsent = Boolean(draft);

  // Each operation starts with blank fields of its own.
  function choose(name, values) {
    const form = forms[(operation.value = name)];
    const takesColumn = (key) => key.includes("column") || form.guide.includes(`${key}: column`);
    params = fieldsOf(form.schema, values, (key) => takesColumn(key) && names.id);
    guide.textContent = form.guide;
    holder.replaceChildren(params.node);
    unsent = Boolean(values);
  }
  choose(draft?.action_type ?? operation.value, draft?.params);
  operation.oninput = operation.onchange = () => choose(operation.value);
  holder.oninput = () => (unsent = true);

  function action() {
    const given = params.read();
    const sent = { action_type: operation.value, column: column.value || null };
    return Object.keys(given).length ? { ...sent, params: given } : sent;
  }

  function unsentAction() {
    try {
      return unsent && action().params && action();
    } catch {
      return { action_type: operation.value, column: column.value }; // A field is half filled.
    }
  }

  return {
    fields: [
      element("div", { class: "fields" }, field("Operation", operation), field("Column", column), tip),
      guide,
      holder,
      names,
    ],
    applyLabel: "Apply",
    action,
    draft: unsentAction,
    submit() {
      const pending = operation.value !== "inspect" && unsentAction();
      const goOn = !pending || confirm(`You have not applied ${operation.value}. Submit without it?`);
      return goOn ? [{ action_type: "submit" }] : [];
    },
    update({ observation: { column_info } }) {
      const label = ({ name, issues }) => (issues ? `${name} (${issues} flagged)` : name);
      const chosen = column.value;
      column.replaceChildren(option("", "(none)"), ...column_info.map((c) => option(c.name, label(c))));
      column.selectedIndex = column_info.findIndex(({ name }) => name === chosen) + 1;
      names.replaceChildren(...column_info.map(({ name }) => option(name)));
    },
    sent({ observation }) {
      if (operation.value === "inspect") unsent = false;
      else if (!observation.error) {
        if (holder.contains(document.activeElement)) operation.focus();
        choose(operation.value);
      }
    },
    point(columns, at, row) {
      if (!at) return; // The first column is `_row`.
      column.value = columns[at];
      if (!row) return;
      const others = (operation.value === "correct_values" && unsentAction()?.params?.cells) || [];
      const cell = { _row: Number(row[0]), column: columns[at], value: row[at] };
      choose("correct_values", { cells: [...others, cell] });
      [...holder.querySelectorAll("[aria-label='cells value']")].at(-2).select();
    },
    label: ({ action_type, column, params }) =>
      [action_type, column, params && JSON.stringify(params)].filter(Boolean).join(" "),
    // The rubric judges a change, so it says nothing of a step that is not meant to make one.
    isRated: ({ action_type }) => !["inspect", "submit"].includes(action_type),
    highlight: changesSince,
  };
}
