// The page's controls for a JSON task. `server/page/controls.js` describes what this returns.

import { code, labelled, textArea } from "./drawing.js";

export function controls({ broken_json, hint }) {
  const repaired = textArea("repaired", 12, { wrap: "off" });
  repaired.value = broken_json;
  const submit = () => ({ repaired_json: repaired.value });
  return {
    fields: [labelled("Repaired JSON", repaired)],
    action: () => [submit(), "submit"],
    submit,
    hint,
    tabs: ({ target_schema }) => [
      ["Schema", () => [code(JSON.stringify(target_schema, null, 2))]],
      ["Input", () => [code(broken_json)]],
    ],
  };
}
