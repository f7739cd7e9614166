// Drawing an episode from the reply of `web/view`.

import { $, code, element, figures, grid, note, prose, tabs } from "./drawing.js";
import { comparison, verdict } from "./review.js";

const REVIEW = "Review";
const signed = (reward) => `${reward > 0 ? "+" : ""}${reward.toFixed(3)}`;

// There is one line of feedback, so an error always takes the place of the last success.
export function say(text, failed = false) {
  $("feedback").replaceChildren(...prose(text));
  $("feedback").className = failed ? "failed" : "";
  if (failed) $("feedback").scrollIntoView({ block: "nearest" });
}

export function showForm(controls, { observation }) {
  $("episode").className = controls.layout ?? "";
  $("fields").replaceChildren(...controls.fields);
  $("apply").hidden = !controls.applyLabel;
  $("apply").textContent = controls.applyLabel ?? "";
  $("finish").hidden = !controls.submit;
  $("finish").className = controls.applyLabel ? "" : "main";
  $("task-id").textContent = observation.task_id;
  $("brief").replaceChildren(...paragraphs(controls.brief ?? observation.brief));
  $("briefing").open = true;
  delete $("panel").dataset.title;
}

function paragraphs(text) {
  function line(words) {
    if (/^#+ /.test(words)) return element("h3", {}, words.replace(/^#+ /, ""));
    if (words.startsWith("- ")) return element("p", { class: "item" }, ...prose(words.slice(2)));
    return element("p", { class: /^\d+\. /.test(words) ? "numbered" : "" }, ...prose(words));
  }
  const blocks = (part) =>
    part.trim().split(/\n{2,}/).map((block) => element("div", {}, ...block.split("\n").map(line)));
  // Every other piece is what stood between two fences.
  return text.split(/^```\w*\n(.*?)\n```$/ms).flatMap((part, at) => (at % 2 ? code(part) : blocks(part)));
}

export function showEpisode(controls, view, before, sealed) {
  const { observation, steps } = view;
  const { done, score } = observation;
  const hidden = sealed && !done;
  const paid = steps.reduce((sum, { reward }) => sum + reward, 0);
  $("totals").replaceChildren(
    ...figures({
      steps_left: observation.steps_left,
      last_reward: hidden ? "sealed" : signed(observation.reward),
      total_reward: hidden ? "sealed" : signed(paid),
      score: score?.toFixed(3) ?? (done ? "none" : "at the end"),
    }),
  );
  $("controls").disabled = $("act").hidden = done;
  $("verdict").hidden = !done;
  $("again").hidden = sealed;
  $("episode").classList.toggle("over", done);
  if (done) $("verdict-text").replaceChildren(...verdict(view, controls.checks?.(observation)));
  controls.update?.(view);
  showData(controls, view, before, hidden);
  say(observation.feedback ?? observation.error ?? (steps.length ? "Done." : ""), Boolean(observation.error));
}

function showData(controls, view, before, hidden) {
  const { sheets, texts, review, steps } = view;
  const views = sheets.map((sheet, at) => [
    sheet.name,
    () => grid(sheet, at ? undefined : controls.highlight?.(before?.sheets[0], sheet)),
  ]);
  views.push(...Object.entries(texts).map(([title, text]) => [title, () => [code(text)]]));
  views.push(...(controls.tabs?.(view) ?? []));
  const result = controls.result?.(view) ?? (view.result && [view.result.name, () => grid(view.result)]);
  if (result) views.push(result);
  views.push(["Steps", () => stepList(controls, steps, hidden)]);
  if (review) {
    const differs = (answer) => sheets.every((sheet) => JSON.stringify(sheet) !== JSON.stringify(answer));
    views.push([REVIEW, () => comparison(review)]);
    for (const [title, lines] of Object.entries(review.revealed)) {
      views.push([title, () => lines.map((line) => element("p", {}, ...prose(line)))]);
    }
    if (typeof review.answer === "string") views.push(["Answer", () => [code(review.answer)]]);
    else views.push(...review.answer.filter(differs).map((s) => [`Answer: ${s.name}`, () => grid(s)]));
  }
  const created = before && sheets.find(({ name }) => before.sheets.every((old) => old.name !== name));
  const chosen = review ? REVIEW : (result?.[0] ?? created?.name ?? $("panel").dataset.title);
  tabs($("tabs"), $("panel"), views, chosen);
}

function stepList(controls, steps, hidden) {
  const item = ({ action, reward, feedback, error, rubric }) => {
    const label = action ? (controls.label?.(action) ?? JSON.stringify(action)) : "(too long to keep)";
    const parts = Object.entries((action && controls.isRated?.(action) && rubric) || {});
    const marks = figures(Object.fromEntries(parts.map(([name, value]) => [name, value.toFixed(2)])));
    return element(
      "li",
      {},
      element("b", { class: reward > 0 ? "gain" : reward < 0 ? "failed" : "soft" }, hidden ? "" : signed(reward)),
      code(label),
      element("p", { class: error ? "failed" : "soft" }, ...prose(feedback ?? error ?? "")),
      element("dl", { class: "parts" }, ...marks),
    );
  };
  return steps.length ? [element("ol", { id: "history" }, ...steps.map(item))] : [note("No steps yet.")];
}
