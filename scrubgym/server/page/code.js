// The controls of any task that is played by code. `controls.js` describes what this returns.

import { button, element, note, option } from "./drawing.js";
import { editor, running, type } from "./editor.js";

export function controls({ opening }, draft) {
  const language = element("select", { "aria-label": "Language" }, option("code", "Python"), option("command", "Shell"));
  language.value = draft?.language ?? "code";
  const source = editor("source", draft?.text ?? "", { "aria-label": "Code", placeholder: "Ctrl+Enter runs it." });
  const example = opening.match(/^```python\n(.*?)\n```$/ms)?.[1];
  const insert = button("Insert the example", () => {
    language.value = "code";
    type(source, `${example}\n`);
  });
  insert.hidden = !example;
  const reminder = element("span", { class: "soft" }, "Files last from step to step, but variables do not.");

  const action = () => ({ [language.value]: source.value });
  return {
    ...running(source, "code", action, ({ code, command }) => code ?? command),
    fields: [element("div", { class: "toolbar" }, language, insert, reminder), source],
    brief: opening.replace(/^# Task\n+/, ""),
    draft: () => source.value && { language: language.value, text: source.value },
    result: ({ observation: { stdout }, steps }) =>
      steps.length
        ? ["Printed", () => [stdout ? element("pre", { class: "output" }, stdout) : note("Nothing was printed.")]]
        : null,
  };
}
