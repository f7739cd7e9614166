// The page's controls for a JSON task. `server/page/controls.js` describes what this returns.

import { button, element } from "./drawing.js";
import { editor, type } from "./editor.js";

const SPACE = /[ \t\r\n]*/y;
const STRING = /"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

// Gives the text `indented`, or else the position of its first `fault` and what was `expected`.
// JSON.parse would not do: it rounds long numbers, reorders keys, and may not say where it stopped.
function laidOut(text) {
  let at = 0;
  function take(pattern) {
    SPACE.lastIndex = at;
    pattern.lastIndex = at += SPACE.exec(text)[0].length;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }
  const fail = (expected) => {
    throw new SyntaxError(expected);
  };
  function value(indent) {
    const open = take(/[[{]/y);
    if (!open) return take(STRING) ?? take(SCALAR) ?? fail("a value");
    const [closer, close] = open === "{" ? [/}/y, "}"] : [/]/y, "]"];
    if (take(closer)) return open + close;
    const lines = [];
    do {
      const key = open === "{" ? `${take(STRING) ?? fail("a quoted key")}${take(/:/y) ?? fail("a colon")} ` : "";
      lines.push(`${indent}  ${key}${value(`${indent}  `)}`);
    } while (take(/,/y));
    return `${open}\n${lines.join(",\n")}\n${indent}${take(closer) ?? fail(`a comma or ${close}`)}`;
  }
  try {
    const indented = value("");
    return take(/$/y) === "" ? { indented } : fail("the end");
  } catch (error) {
    return { fault: at, expected: error instanceof SyntaxError ? error.message : "less nesting" };
  }
}

export function controls({ observation: { broken_json, brief, hint } }, draft) {
  const repaired = editor("repaired", broken_json);
  const given = repaired.value;
  repaired.value = draft ?? given;
  const status = element("span", { id: "syntax" });
  const find = button("Go to it", () => {
    const { fault } = laidOut(repaired.value);
    // A text area scrolls to its caret when it gains the focus, but not to a range.
    repaired.setSelectionRange(fault, fault);
    repaired.focus();
    repaired.setSelectionRange(fault, fault + 1);
  });
  const rewriting = (title, rewrite) =>
    button(title, () => {
      repaired.select();
      type(repaired, rewrite(repaired.value));
      repaired.setSelectionRange(0, 0);
      repaired.scrollTop = 0;
    });
  const indent = rewriting("Indent", (text) => laidOut(text).indented);
  const unquote = rewriting("Unquote", JSON.parse);

  function check() {
    const { indented, fault, expected } = laidOut(repaired.value);
    const line = repaired.value.slice(0, fault).split("\n").length;
    const isString = indented?.startsWith('"');
    const sound = isString ? "It is all one string." : "The syntax is sound.";
    status.textContent = indented ? sound : `Line ${line}: expected ${expected}.`;
    status.className = indented ? "gain" : "failed";
    find.hidden = Boolean(indented);
    indent.hidden = !indented || isString;
    unquote.hidden = !isString;
  }
  repaired.oninput = check;
  check();

  const action = () => ({ repaired_json: repaired.value });
  const title = element("label", { for: "repaired" }, "Repaired JSON");
  return {
    fields: [element("div", { class: "toolbar" }, title, status, find, indent, unquote), repaired],
    layout: "beside",
    brief: `${hint}\n\n${brief}`,
    action,
    submit() {
      if (!repaired.value.trim()) throw new Error("The box is empty. The Input tab has the document.");
      const goOn = laidOut(repaired.value).indented || confirm("This is not JSON yet, and would score 0. Submit it?");
      return goOn ? [action()] : [];
    },
    draft: () => repaired.value !== given && repaired.value,
    label: (sent) => sent.repaired_json,
    checks: ({ rubric }) =>
      rubric
        ? { parses: rubric.valid_json, "fits the schema": rubric.schema_valid, "equals the answer": rubric.exact_match }
        : {},
  };
}
