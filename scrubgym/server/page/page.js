// One episode at a time, played through the server's own routes.

import { code, comparison, element, figures, grid, option, prose, tabs } from "./drawing.js";

const $ = (id) => document.getElementById(id);
const HERE = location.pathname.replace(/\/web$/, "");
const REVIEW = "Output and answer";
const RESULT = "Result";

let root = HERE; // The path above the families' own.
let sealed = false;
let busy = false;
let episode = null; // { env, controls, session, paid, sheets }

async function call(path, body, base = root) {
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value}` } : {};
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(base + path, options);
  const reply = await response.json();
  if (response.status === 401) {
    $("unlock").hidden = false;
    $("token").focus();
    throw new Error($("token").value ? "That is not the token." : "This server needs its token.");
  }
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

// Nothing is disabled while a request is out, since that would take the focus from the keyboard.
const exclusive = (work) => async (event) => {
  event?.preventDefault();
  if (busy) return;
  document.body.ariaBusy = busy = true;
  $("problem").textContent = "";
  try {
    await work();
  } catch (error) {
    $("problem").textContent = error.message;
  } finally {
    document.body.ariaBusy = busy = false;
  }
};

async function load() {
  const about = await call("/metadata", null, HERE);
  root = HERE.replace(new RegExp(`/${about.env}$`), "");
  const lists = await Promise.all(about.envs.map((env) => call(`/${env}/tasks`)));
  $("env").replaceChildren(...about.envs.map((env) => option(env)));
  $("env").value = about.env;
  $("env").onchange = () =>
    $("task").replaceChildren(...lists[$("env").selectedIndex].tasks.map((task) => option(task.name)));
  $("env").onchange();
  $("seed").disabled = sealed = about.sealed;
  if (sealed) $("seed").placeholder = "sealed";
  $("unlock").hidden = true;
  $("start").hidden = false;
  $("env").focus();
}

async function start() {
  const env = $("env").value;
  const options = { task_id: $("task").value, seed: $("seed").value || null };
  const family = await import(`${root}/${env}/web/family.js`);
  const observation = await call(`/${env}/web/reset`, { ...options, session_id: episode?.session });
  const controls = family.controls(observation);
  episode = { env, controls, session: observation.info.session_id, paid: 0, sheets: [] };
  $("fields").replaceChildren(...controls.fields);
  $("apply").hidden = !controls.applyLabel;
  $("apply").textContent = controls.applyLabel ?? "";
  $("finish").hidden = !controls.submit;
  $("task-id").textContent = observation.task_id;
  $("brief").replaceChildren(...prose([controls.hint, observation.brief].filter(Boolean).join("\n\n")));
  $("history").replaceChildren();
  $("tabs").replaceChildren();
  await show(observation);
  $("fields").querySelector("select, textarea, input")?.focus();
}

async function step(last) {
  const [sent, label] = last ? [episode.controls.submit(), "submit"] : episode.controls.action();
  const observation = await call(`/${episode.env}/step`, { ...sent, session_id: episode.session });
  episode.paid += observation.reward;
  const paid = sealed && !observation.done ? "" : signed(observation.reward);
  $("history").append(element("li", {}, element("span", {}, label), element("b", {}, paid)));
  $("history").scrollTop = $("history").scrollHeight;
  await show(observation);
  if (observation.done) $("reward-title").focus();
}

const signed = (reward) => `${reward > 0 ? "+" : ""}${reward.toFixed(3)}`;

async function show(observation) {
  const view = await call(`/${episode.env}/web/view?session_id=${episode.session}`);
  $("welcome").hidden = true;
  $("episode").hidden = false;
  $("controls").disabled = observation.done;
  $("steps").textContent = observation.done ? "over" : `steps left: ${observation.steps_left}`;
  $("feedback").replaceChildren(...prose(observation.feedback ?? ""));
  $("feedback").className = observation.error ? "failed" : "";
  episode.controls.update?.(observation, view);
  showReward(observation);
  showData(observation, view);
}

function showReward({ reward, done, score, rubric }) {
  const figure = (text) => (sealed && !done ? "sealed" : text);
  figures($("totals"), {
    last_step: figure(signed(reward)),
    so_far: figure(signed(episode.paid)),
    score: score?.toFixed(3) ?? "–",
  });
  const parts = Object.entries(rubric ?? {}).filter(([, value]) => !Array.isArray(value));
  figures($("parts"), Object.fromEntries(parts), (value) => [
    element("meter", { value: Number(value) }),
    Number(value).toFixed(2),
  ]);
}

function showData(observation, { sheets, review }) {
  const { controls, sheets: before } = episode;
  const views = sheets.map((sheet, at) => [
    sheet.name,
    () => grid(sheet, at ? undefined : controls.highlight?.(before[0], sheet)),
  ]);
  episode.sheets = sheets;
  views.push(...(controls.tabs?.(observation) ?? []));
  const result = controls.result?.(observation);
  if (result) views.push([RESULT, () => result]);
  if (review) {
    const differs = (answer) => sheets.every((sheet) => JSON.stringify(sheet) !== JSON.stringify(answer));
    views.push([REVIEW, () => comparison(review)]);
    if (typeof review.answer === "string") views.push(["Answer", () => [code(review.answer)]]);
    else views.push(...review.answer.filter(differs).map((s) => [`Answer: ${s.name}`, () => grid(s)]));
  }
  const open = $("tabs").querySelector("[aria-selected=true]")?.textContent;
  tabs($("tabs"), $("panel"), views, review ? REVIEW : result ? RESULT : open);
}

$("unlock").onsubmit = exclusive(load);
$("start").onsubmit = exclusive(start);
$("act").onsubmit = exclusive(() => step(false));
$("finish").onclick = exclusive(() => step(true));
$("act").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("act").onsubmit(event);
};
exclusive(load)();
