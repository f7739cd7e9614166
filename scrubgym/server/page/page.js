// One episode at a time, played through the server's own routes.

import {
  changesSince, code, comparison, element, figures, grid, note, option, prose, tabs,
} from "./drawing.js";

const $ = (id) => document.getElementById(id);
const [, ROOT, PREFIX] = location.pathname.match(/^(.*?)(\/tabular|\/sqlite|\/json)?\/web$/);
const REVIEW = "Output and answer";
const RESULT = "Result";

let sealed = false;
let busy = false;
let game = null; // { env, session, paid, sheets }

async function call(path, body) {
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value}` } : {};
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(ROOT + path, options);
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
  const about = await call(`${PREFIX ?? ""}/metadata`);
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
  const observation = await call(`/${env}/web/reset`, { ...options, session_id: game?.session });
  game = { env, session: observation.session_id, paid: 0, sheets: [] };
  for (const part of document.querySelectorAll("[data-env]")) part.hidden = part.dataset.env !== env;
  $("act").reset();
  $("apply").hidden = env === "json";
  $("apply").textContent = env === "sqlite" ? "Run" : "Apply";
  $("repaired").value = observation.broken_json ?? "";
  $("task-id").textContent = observation.task_id;
  $("brief").replaceChildren(...prose([observation.hint, observation.brief].filter(Boolean).join("\n\n")));
  $("history").replaceChildren();
  $("tabs").replaceChildren();
  await show(observation);
  $({ tabular: "operation", sqlite: "query", json: "repaired" }[env]).focus();
}

// An action, and what the history calls it.
function action(last) {
  if (game.env === "json") return [{ repaired_json: $("repaired").value }, "submit"];
  if (game.env === "sqlite") {
    return last ? [{ submit: true }, "submit"] : [{ query: $("query").value }, $("query").value];
  }
  if (last) return [{ action_type: "submit" }, "submit"];
  const [action_type, column] = [$("operation").value, $("column").value || null];
  let params;
  try {
    params = JSON.parse($("params").value.trim() || "null");
  } catch (error) {
    throw new Error(`The params are not JSON: ${error.message}`);
  }
  return [{ action_type, column, params }, `${action_type} ${column ?? ""}`];
}

async function step(last) {
  const [sent, label] = action(last);
  const observation = await call(`/${game.env}/step`, { ...sent, session_id: game.session });
  game.paid += observation.reward;
  const paid = sealed && !observation.done ? "" : signed(observation.reward);
  $("history").append(element("li", {}, element("span", {}, label), element("b", {}, paid)));
  $("history").scrollTop = $("history").scrollHeight;
  await show(observation);
  if (observation.done) $("reward-title").focus();
}

const signed = (reward) => `${reward > 0 ? "+" : ""}${reward.toFixed(3)}`;

async function show(observation) {
  const view = await call(`/${game.env}/web/view?session_id=${game.session}`);
  $("welcome").hidden = true;
  $("episode").hidden = false;
  $("controls").disabled = observation.done;
  $("steps").textContent = observation.done ? "over" : `steps left: ${observation.steps_left}`;
  $("feedback").replaceChildren(...prose(observation.feedback));
  $("feedback").className = observation.error ? "failed" : "";
  if (game.env === "tabular") showChoices(observation, view.guides);
  showReward(observation);
  showData(observation, view);
}

function showChoices({ column_info }, guides) {
  const refill = (select, options) => {
    const chosen = select.value;
    select.replaceChildren(...options);
    if (options.some(({ value }) => value === chosen)) select.value = chosen;
  };
  const label = ({ name, issues }) => (issues ? `${name} (${issues} flagged)` : name);
  refill($("operation"), Object.keys(guides).map((name) => option(name)));
  refill($("column"), [option("", "(none)"), ...column_info.map((c) => option(c.name, label(c)))]);
  $("operation").onchange = () => ($("guide").textContent = guides[$("operation").value]);
  $("operation").onchange();
}

function showReward({ reward, done, score, rubric }) {
  const figure = (text) => (sealed && !done ? "sealed" : text);
  figures($("totals"), {
    last_step: figure(signed(reward)),
    so_far: figure(signed(game.paid)),
    score: score?.toFixed(3) ?? "–",
  });
  const parts = Object.entries(rubric ?? {}).filter(([, value]) => !Array.isArray(value));
  figures($("parts"), Object.fromEntries(parts), (value) => [
    element("meter", { value: Number(value) }),
    Number(value).toFixed(2),
  ]);
}

function showData(observation, { sheets, review }) {
  const [before] = game.sheets;
  const views = sheets.map((sheet, at) => [
    sheet.name,
    () => grid(sheet, game.env === "tabular" && !at ? changesSince(before, sheet) : undefined),
  ]);
  game.sheets = sheets;
  if (game.env === "sqlite") views.push(["Schema", () => [code(observation.schema_info)]]);
  if (game.env === "json") {
    views.push(["Schema", () => [code(JSON.stringify(observation.target_schema, null, 2))]]);
    views.push(["Input", () => [code(observation.broken_json)]]);
  }
  const result = resultOf(observation);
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

function resultOf({ inspection, query_result: rows }) {
  if (inspection) return [...grid(inspection), note(`Page ${inspection.page} of ${inspection.pages}.`)];
  return rows?.length ? grid({ columns: Object.keys(rows[0]), rows: rows.map(Object.values) }) : null;
}

$("unlock").onsubmit = exclusive(load);
$("start").onsubmit = exclusive(start);
$("act").onsubmit = exclusive(() => step(false));
$("finish").onclick = exclusive(() => step(true));
$("act").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("act").onsubmit(event);
};
exclusive(load)();
