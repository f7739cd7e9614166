// The page's controls for a table. `server/page/controls.js` describes what this returns.

import { changesSince, element, grid, labelled, note, option, textArea } from "./drawing.js";

function refill(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options);
  if (options.some(({ value }) => value === chosen)) select.value = chosen;
}

export function controls() {
  const operation = element("select", { id: "operation" });
  const column = element("select", { id: "column" });
  const params = textArea("params", 2, { placeholder: "Optional", "aria-describedby": "guide" });
  const guide = element("p", { id: "guide", class: "soft" });
  return {
    fields: [
      element("div", { class: "pair" }, labelled("Operation", operation), labelled("Column", column)),
      labelled("Params, as JSON", params),
      guide,
    ],
    applyLabel: "Apply",
    action() {
      const sent = { action_type: operation.value, column: column.value || null };
      try {
        sent.params = JSON.parse(params.value.trim() || "null");
      } catch (error) {
        throw new Error(`The params are not JSON: ${error.message}`);
      }
      return [sent, `${operation.value} ${column.value}`];
    },
    submit: () => ({ action_type: "submit" }),
    update({ column_info }, { guides }) {
      const label = ({ name, issues }) => (issues ? `${name} (${issues} flagged)` : name);
      refill(operation, Object.keys(guides).map((name) => option(name)));
      refill(column, [option("", "(none)"), ...column_info.map((c) => option(c.name, label(c)))]);
      operation.onchange = () => (guide.textContent = guides[operation.value]);
      operation.onchange();
    },
    result: ({ inspection }) =>
      inspection && [...grid(inspection), note(`Page ${inspection.page} of ${inspection.pages}.`)],
    highlight: changesSince,
  };
}
