// The page's controls for a database. `server/page/controls.js` describes what this returns.

import { code, grid, labelled, textArea } from "./drawing.js";

export function controls() {
  const query = textArea("query", 7);
  return {
    fields: [labelled("SQL", query)],
    applyLabel: "Run",
    action: () => [{ query: query.value }, query.value],
    submit: () => ({ submit: true }),
    tabs: ({ schema_info }) => [["Schema", () => [code(schema_info)]]],
    result: ({ query_result: rows }) =>
      rows?.length ? grid({ columns: Object.keys(rows[0]), rows: rows.map(Object.values) }) : null,
  };
}
