// Choosing a task: the cards on the first screen, and the form in the header.

import { $, button, element, option } from "./drawing.js";

const DIFFICULTIES = ["easy", "medium", "hard"];
const easiestFirst = (tasks) =>
  tasks.toSorted((a, b) => DIFFICULTIES.indexOf(a.difficulty) - DIFFICULTIES.indexOf(b.difficulty));

export function showCatalogue({ catalogue, env, sealed }, start) {
  $("env").replaceChildren(...Object.keys(catalogue).map((name) => option(name)));
  $("env").onchange = () => {
    const tasks = easiestFirst(catalogue[$("env").value].tasks);
    $("task").replaceChildren(...tasks.map(({ name, difficulty }) => option(name, `${name} (${difficulty})`)));
    $("task").onchange();
  };
  $("task").onchange = () => {
    const task = catalogue[$("env").value].tasks.find(({ name }) => name === $("task").value);
    $("level").parentElement.hidden = !task?.top_level;
    Object.assign($("level"), { value: "", max: task?.top_level, placeholder: task?.level ?? `1-${task?.top_level}` });
  };
  pick({ env });
  $("seed").disabled = sealed;
  if (sealed) $("seed").placeholder = "sealed";

  const card = (env, { name, difficulty, level, description }) => {
    const made = button("", (event) => start({ env, task: name }, event), { class: "card" });
    made.append(
      element("span", { class: `level ${difficulty}` }, level ? `${difficulty}, level ${level}` : difficulty),
      element("strong", {}, name),
      element("span", { class: "soft" }, description),
    );
    return made;
  };
  const section = ([env, { description, tasks }]) =>
    element(
      "section",
      {},
      element("h3", {}, `${env} `, element("small", {}, description)),
      element("div", { class: "cards" }, ...easiestFirst(tasks).map((task) => card(env, task))),
    );
  $("catalogue").replaceChildren(...Object.entries(catalogue).map(section));
}

export function pick({ env, task, level }) {
  $("env").value = env;
  $("env").onchange();
  if (task) $("task").value = task;
  $("task").onchange();
  $("level").value = level ?? "";
}

export const picked = () => ({
  env: $("env").value,
  task: $("task").value,
  seed: $("seed").value,
  level: $("level").value || undefined,
});
