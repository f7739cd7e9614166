// One episode in each tab. The server holds its state, and the page asks for it after every step.

import { $, button, counted } from "./drawing.js";
import { say, showEpisode, showForm } from "./episode.js";
import { pick, picked, showCatalogue } from "./picker.js";
import { NoReply, call, discover, recall, remember, server } from "./server.js";

const DOUBLE_CLICK_MS = 500;

let about = null;
let busy = false;
// What outlasts a reload: { env, session, task, id, seed, level, actions, done, draft }.
let saved = recall("episode");
let episode = null; // { controls, view }, once the server has confirmed `saved`.
let lastPress = {};

const save = (changes) => remember("episode", (saved = { ...saved, ...changes }));
const inProgress = () => saved && !saved.done;

function warn(text, remedy, work) {
  const buttons = remedy ? [button(remedy, exclusive(work), { class: "main" })] : [];
  $("problem").replaceChildren(text, ...buttons);
  say("");
}

// Nothing is disabled while a request is out, since that would take the focus from the keyboard.
const exclusive = (work) => async (event) => {
  event?.preventDefault();
  if (busy) return;
  document.body.ariaBusy = busy = true;
  if (!$("controls").disabled || !episode) $("problem").replaceChildren();
  try {
    await work(event);
  } catch (error) {
    if (error.status === 401) askForToken();
    else if (error instanceof NoReply) warn(error.message, "Try again", () => work(event));
    else warn(error.message);
  } finally {
    document.body.ariaBusy = busy = false;
  }
};

function askForToken() {
  $("unlock").hidden = false;
  $("token").focus();
  warn(server.token ? "That is not the token." : "This server needs its token.");
}

function showScreen(playing) {
  $("episode").hidden = !playing;
  $("home").hidden = playing;
  $("resume").hidden = !inProgress();
  $("resume-text").textContent = `${saved?.task} is in progress.`;
  document.title = playing ? `${saved.task} · scrubgym` : "scrubgym";
  const { env, task, seed, level } = saved ?? {};
  const query = playing && !about.sealed ? `?${new URLSearchParams({ env, task, seed, ...(level && { level }) })}` : "";
  // The list of tasks and the episode are one entry each in the browser's history.
  const move = history.state && history.state.playing !== playing ? "pushState" : "replaceState";
  history[move]({ playing }, "", location.pathname + query);
}

async function load() {
  about = await discover();
  remember("token", server.token);
  showCatalogue(about, (choice, event) => exclusive(() => start(choice))(event));
  $("unlock").hidden = true;
  $("start").hidden = false;
  if (saved && !about.envs.includes(saved.env)) remember("episode", (saved = null));

  const { env = about.env, task, seed, level } = Object.fromEntries(new URLSearchParams(location.search));
  const isSaved = saved?.env === env && saved.task === task && saved.seed === seed && saved.level === level;
  try {
    if (task && !isSaved && (await start({ env, task, seed, level }))) return;
    if (isSaved || (saved && (history.state?.playing ?? inProgress()))) await refresh();
  } finally {
    if (!episode) {
      $("home").hidden = false;
      $("env").focus();
    }
  }
  if (!episode && !task) showScreen(false);
}

function mayDiscard() {
  if (!inProgress() || !(saved.actions.length || saved.draft)) return true;
  const work = saved.actions.length ? counted(saved.actions.length, "step") : "unsent work";
  return confirm(`You have ${work} in ${saved.task}. Discard that, and start another episode?`);
}

async function start(choice) {
  if (!about.envs.includes(choice.env)) throw new Error(`This server has no environment "${choice.env}".`);
  if (!mayDiscard()) return false;
  await reset(choice);
  await refresh();
  $("seed").value = "";
  // On a touch screen, the focus would bring up a keyboard over the brief.
  if (matchMedia("not (pointer: coarse)").matches) {
    $("fields").querySelector("select, textarea")?.focus({ preventScroll: true });
  }
  scrollTo(0, 0);
  return true;
}

async function reset({ env, task, seed, level }) {
  // The page draws the seed itself, so that the address can name the task.
  if (!about.sealed) seed ||= String(Math.floor(Math.random() * 1e6));
  const old = saved;
  const reply = await call(`/${env}/web/reset`, { task_id: task, seed: seed || null, level, session_id: old?.session });
  const session = reply.info.session_id;
  save({ env, session, task, id: reply.task_id, seed, level, actions: [], done: false, draft: null });
  episode = null;
  if (old && old.session !== session) {
    await call(`/${old.env}/web/close`, { session_id: old.session }).catch((error) => {
      if (error.status !== 404) throw error;
    });
  }
}

// Takes the episode's state from the server. Returns false, and says why, if that fails.
async function refresh() {
  let view;
  try {
    view = await call(`/${saved.env}/web/view?session_id=${saved.session}`);
  } catch (error) {
    $("controls").disabled = true;
    if (error instanceof NoReply) {
      warn("The server is not answering, so what you see may be out of date.", "Reconnect", refresh);
    } else if (error.status === 404) offerReplay();
    else throw error;
    return false;
  }
  const { task_name: task, task_id: id, done } = view.observation;
  if (id !== saved.id) [episode, saved.draft] = [null, null];
  save({ task, id, done, seed: view.seed, actions: view.steps.map(({ action }) => action) });
  if (!episode) {
    const family = await import(`${server.root}/${saved.env}/web/family.js`);
    episode = { controls: family.controls(view, saved.draft) };
    showForm(episode.controls, view);
    pick(saved);
  }
  $("problem").replaceChildren();
  showScreen(true);
  showEpisode(episode.controls, view, episode.view, about.sealed);
  episode.view = view;
  return true;
}

function offerReplay() {
  const gone = "The server no longer has this episode: it was restarted, or the session expired.";
  const lost = saved;
  const { actions, seed, task, env, level } = lost;
  $("totals").replaceChildren();
  if (seed === null || about.sealed || actions.includes(null)) {
    save({ done: true });
    warn(gone, "Start another", () => start({ env, task, level }));
  } else {
    const steps = actions.length ? ` and replay ${counted(actions.length, "step")}` : "";
    warn(gone, `Start it again${steps}`, () => replay(lost));
  }
}

async function replay({ actions, draft, id, ...choice }) {
  await reset(choice);
  const same = saved.id === id;
  if (same) save({ draft });
  for (const [count, action] of same ? actions.entries() : []) await send(action, count);
  if ((await refresh()) && !same) warn("This seed now gives another task, so your steps were not replayed.");
}

const send = (action, step_count) =>
  call(`/${saved.env}/web/step`, { session_id: saved.session, step_count, action });

// Returns whether the action was carried out without an error.
async function step(action) {
  const count = episode.view.steps.length;
  let failure = null;
  try {
    await send(action, count);
  } catch (error) {
    if (error.status === 401) throw error;
    if ([413, 422].includes(error.status)) return say(`${error.message} No step was used.`, true);
    failure = error;
  }
  if (!(await refresh())) return false;
  const { steps, observation } = episode.view;
  if (failure instanceof NoReply) {
    const fate = steps.length > count ? "it took the step" : "it did not take the step, so try again";
    $("problem").replaceChildren(`The server's reply was lost, and ${fate}. The page is up to date.`);
    if (steps.length === count) say("");
  } else if (failure) say(`${failure.message} The page is up to date.`, true);
  if (steps.length > count) episode.controls.sent?.(episode.view);
  keepDraft();
  if (observation.done) $("verdict").focus();
  return !failure && !observation.error;
}

// A form's own complaint, such as an empty box, goes beside the buttons and costs no step.
function fromForm(read) {
  try {
    return read();
  } catch (error) {
    return say(error.message, true);
  }
}

async function apply() {
  const action = fromForm(() => episode.controls.action());
  if (action) await step(action);
}

async function finish() {
  const actions = fromForm(() => episode.controls.submit(episode.view));
  for (const action of actions || []) if (!(await step(action)) || saved.done) break;
}

// A reply can come between the two halves of a double click, so being busy is not enough.
const once = (work) => (event) => {
  event.preventDefault();
  const [before, now] = [lastPress, { work, time: event.timeStamp }];
  lastPress = now;
  if (before.work !== work || now.time - before.time > DOUBLE_CLICK_MS) exclusive(work)();
};

function keepDraft() {
  save({ draft: episode.controls.draft?.() || null });
}

$("unlock").onsubmit = exclusive(() => {
  server.token = $("token").value;
  return load();
});
$("start").onsubmit = exclusive(() => start(picked()));
$("again").onclick = exclusive(() => start(saved));
$("another").onclick = exclusive(() => start({ env: saved.env, task: saved.task, level: saved.level }));
$("resume-button").onclick = exclusive(refresh);
$("to-tasks").onclick = exclusive(() => about && showScreen(false));
$("act").onsubmit = once(apply);
$("finish").onclick = once(finish);
$("act").oninput = () => {
  lastPress = {};
  keepDraft();
};
$("act").onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  once($("apply").hidden ? finish : apply)(event);
};
$("panel").onclick = $("panel").ondblclick = ({ target, type }) => {
  const cell = target.closest("th, td");
  if (!cell || saved.done || $("panel").dataset.title !== episode.view.sheets[0]?.name) return;
  const { columns, rows } = episode.view.sheets[0];
  const row = type === "dblclick" ? rows[cell.parentElement.rowIndex - 1] : undefined;
  episode.controls.point?.(columns, cell.cellIndex, row);
  keepDraft();
};
onpopstate = exclusive(async ({ state }) => {
  if (!about) return;
  if (state?.playing && saved) await refresh();
  else showScreen(false);
});
// A page that comes back from the browser's cache may have missed a restart of the server.
onpageshow = ({ persisted }) => persisted && location.reload();
exclusive(load)();
