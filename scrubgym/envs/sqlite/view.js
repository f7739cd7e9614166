// The page's controls for a database. `server/page/controls.js` describes what this returns.

import { code, labelled } from "./drawing.js";
import { editor, running } from "./editor.js";

export function controls(_, draft) {
  const query = editor("query", draft ?? "", { placeholder: "One or more statements. Ctrl+Enter runs them." });
  return {
    ...running(query, "SQL", () => ({ query: query.value }), (action) => action.query),
    fields: [labelled("SQL", query)],
    draft: () => query.value,
    tabs: ({ observation }) => [["Schema", () => [code(observation.schema_info)]]],
  };
}
