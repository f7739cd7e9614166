// The controls of a family that brings no script of its own: the action is typed as JSON.
//
// A family's script is served as `web/family.js`. It exports `controls(observation)`, which is
// called at the start of each episode and returns these. Only `fields` and `action` are required.
//
//   fields                     The form's elements.
//   action()                   The action that the form holds, and its label in the history.
//   applyLabel                 The text of the button that sends it. Without one it is hidden.
//   submit()                   The action that ends the episode. Without one, Submit is hidden.
//   hint                       Text to show above the brief.
//   update(observation, view)  Called after each step, with the reply of `web/view`.
//   tabs(observation)          More tabs, each as [title, function that gives its elements].
//   result(observation)        The elements that show what the last action returned, if any.
//   highlight(before, now)     A function that gives the class of each cell of the first table.

import { code, labelled, textArea } from "./drawing.js";

export function controls() {
  const input = textArea("action", 7);
  return {
    fields: [labelled("Action, as JSON", input)],
    applyLabel: "Apply",
    action() {
      try {
        return [JSON.parse(input.value), input.value];
      } catch (error) {
        throw new Error(`The action is not JSON: ${error.message}`);
      }
    },
    update(_, { example }) {
      input.value ||= JSON.stringify(example);
    },
    tabs: ({ text }) => [["Observation", () => [code(text)]]],
  };
}
