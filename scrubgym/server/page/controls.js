// The controls of a family that brings no script of its own: the action is typed as JSON.
//
// A family's script is served as `web/family.js`. It exports `controls(view, draft)`, which is
// called when an episode starts or is resumed. `view` is the reply of `web/view`, which
// `server/views.py` builds. It returns these, of which only `fields` and `action` are required.
//
//   fields                     The form's elements.
//   action()                   The action that the form holds. An Error is shown, and costs no step.
//   applyLabel                 The text of the button that sends it. Without one it is hidden.
//   submit(view)               The actions that end the episode. Without it, Submit is hidden.
//   draft()                    Unsent work, as JSON data. It comes back as `draft` after a reload.
//   layout                     "roomy" gives an editor room above the data, and "beside" next to it.
//   brief                      Text to show in place of the observation's brief.
//   update(view)               Called with each new view.
//   sent(view)                 Called after the server has taken a step from this form.
//   label(action)              An action's text in the list of steps.
//   isRated(action)            Whether that list shows the parts of the step's rubric.
//   checks(observation)        What to show beside the score: whether each check passed, by name.
//   tabs(view)                 More tabs, each as [title, function that gives its elements].
//   result(view)               The tab that shows what the last action returned, if any.
//   highlight(before, now)     A function that gives the class of each cell of the first table.
//   point(columns, at, row)    Called when a column of that table is clicked. `row` is given only
//                              for a double click on a cell.

import { code, labelled } from "./drawing.js";
import { editor } from "./editor.js";

export function controls({ example }, draft) {
  const first = JSON.stringify(example);
  const input = editor("action", draft ?? first);
  return {
    fields: [labelled("Action, as JSON", input)],
    layout: "roomy",
    applyLabel: "Apply",
    action() {
      try {
        return JSON.parse(input.value);
      } catch (error) {
        throw new Error(`The action is not JSON: ${error.message}`);
      }
    },
    draft: () => input.value !== first && input.value,
    tabs: ({ text }) => [["Observation", () => [code(text)]]],
  };
}
