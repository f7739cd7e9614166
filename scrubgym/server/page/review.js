// What the page says once an episode is over.

import { counted, element, grid, note, prose } from "./drawing.js";

const paragraph = (text) => element("p", {}, ...prose(text));

// `checks` maps each of the family's checks to whether it passed.
export function verdict({ observation: { score, feedback, error, steps_left }, review }, checks = {}) {
  const headline = score === null ? "No score" : score === 1 ? "Perfect: 1.000" : `Score ${score.toFixed(3)}`;
  // Without feedback, an environment gives its own reason for an unreadable output as the error.
  const explained = review && !(review.unreadable && error && !feedback);
  const sentences = explained ? explanation(review) : [feedback ?? error ?? ""];
  if (score === null) sentences.push("This server does not have the answers.");
  if (!steps_left && !Object.keys(checks).length) sentences.unshift("That was the last step.");
  const marks = Object.entries(checks).map(([name, passed]) =>
    element("span", { class: `level ${passed ? "easy" : "hard"}` }, `${passed ? "✓" : "✗"} ${name}`),
  );
  return [
    element("h2", {}, headline, element("meter", { value: score ?? 0, "aria-hidden": true }), ...marks),
    paragraph(sentences.join(" ")),
  ];
}

function explanation({ unreadable, empty, own_score, scoring, outcomes, trials: [visible, ...hidden] }) {
  if (unreadable) return [`The output could not be graded: ${unreadable}.`];
  if (empty) return ["Nothing was mended: the output has none of the data that the brief asks for."];
  const { mended = 0, ...wrong } = outcomes;
  const total = Object.values(wrong).reduce((sum, count) => sum + count, 0);
  const kinds = Object.entries(wrong).map(([outcome, count]) => `${count} ${outcome}`);
  const sentences = [
    `${hidden.length ? "On the rows that you can see, you" : "You"} mended ${mended} of ` +
      `${counted(visible.wrong_before, "wrong unit")}.`,
  ];
  if (total) sentences.push(`The output has ${total} wrong (${kinds.join("; ")}).`);
  if (visible.wrong_after > total) {
    sentences.push(`Covering up a fault counts twice, which makes ${visible.wrong_after}.`);
  }
  for (const { wrong_before, wrong_after } of hidden) {
    sentences.push(`On the hidden rows it has ${wrong_after} wrong, where there were ${wrong_before} to mend.`);
  }
  if (own_score || scoring) return [...sentences, scoring || "This task weighs its units in a way of its own."];
  return hidden.length ? [...sentences, "The worse result is the score."] : sentences;
}

export function comparison({ differences, outcomes, unreadable, trials, scoring }) {
  if (unreadable) return [note("There is nothing to compare with the answer.")];
  const text = (value) => (value === null ? "(lost)" : value || "(none)");
  const rows = differences.map((d) => [d.outcome, d.part, d.place, text(d.was), text(d.got), text(d.want)]);
  const columns = ["outcome", "part", "place", "input", "output", "answer"];
  const total = Object.values(outcomes).reduce((sum, count) => sum + count, 0);
  const kindOf = (row, at) => (at === 0 || at === 4 ? (row[0] === "mended" ? "right" : "wrong") : "");
  const scope = trials.length > 1 ? " Those of the hidden rows are not listed." : "";
  return [
    note(`A unit is the smallest thing that can be right or wrong${scoring ? "" : ", such as a cell"}.${scope}`),
    ...grid({ columns, rows, total }, kindOf),
  ];
}
