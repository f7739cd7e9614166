// A text area for code, and the controls of an environment whose actions are typed into one.

import { element } from "./drawing.js";

export function editor(id, text, attributes) {
  const plain = { spellcheck: false, autocapitalize: "off", autocomplete: "off", autocorrect: "off" };
  const area = element("textarea", { id, class: "editor", ...plain, ...attributes });
  area.value = text;
  // Enter keeps the line's indentation. Tab is left alone, so that the keyboard can leave.
  area.onkeydown = (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
    event.preventDefault();
    type(area, `\n${line.match(/^[ \t]*/)[0]}`);
  };
  return area;
}

// Replaces the selection. Unlike setting the value, this can be undone with Ctrl+Z.
export function type(area, text) {
  area.focus();
  document.execCommand("insertText", false, text);
}

// `action` gives the action that runs the area's text, and `textOf` gives an action's text.
export function running(area, noun, action, textOf) {
  let steps = [];
  const lastRun = () => steps.findLast((step) => step.action && textOf(step.action) === area.value);
  return {
    layout: "roomy",
    applyLabel: "Run",
    action() {
      if (!area.value.trim()) throw new Error(`Type some ${noun} first.`);
      return action();
    },
    submit() {
      const submit = { submit: true };
      if (!area.value.trim()) return [submit];
      if (!lastRun()) return [action(), submit];
      const goOn = !lastRun().error || confirm(`The ${noun} in the box failed. Submit anyway?`);
      return goOn ? [submit] : [];
    },
    update: (view) => (steps = view.steps),
    label: (sent) => textOf(sent) ?? "submit",
  };
}
