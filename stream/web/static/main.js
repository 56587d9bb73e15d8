// Polls the server and keeps the filters, which live in the address so that a view can be shared.

import { Charts } from "./charts.js";
import { byId, moment, SECOND } from "./format.js";
import { showPipeline, showPosts, showSummary, showTerms, showTopics } from "./panels.js";

const POLL_MS = 1500;
const TIMEOUT_MS = 30000;
const RATE_WINDOW_MS = 10000;

const settings = new URLSearchParams(location.search);
const charts = new Charts({ pick: (...moment) => pick(moment), zoom: (start, end) => change({ start, end, last: "" }) });
let picked = null;
let newestShown = null;
let progress = [];
let lastAnswer = null;
let round = 0;
let timer;

function change(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value === "") settings.delete(name);
    else settings.set(name, value);
  }
  history.replaceState(null, "", settings.size ? `?${settings}` : location.pathname);
  showControls();
  pick("last" in values ? null : picked);
}

function pick(moment) {
  picked = moment;
  byId("posts").scrollTop = 0;
  refresh();
}

function showControls() {
  byId("topic").value = settings.get("topic") ?? "";
  byId("csv").href = `series.csv?${settings}`;
  for (const button of document.querySelectorAll(".choice button")) {
    const { setting } = button.parentElement.dataset;
    const zoomed = setting === "last" && settings.has("start");
    button.ariaPressed = !zoomed && button.value === (settings.get(setting) ?? "");
  }
}

async function get(path, query) {
  const response = await fetch(`${path}?${query}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(await response.text(), { cause: "refused" });
  return response.json();
}

function rate(handled) {
  const now = performance.now();
  const recent = progress.filter(([time, posts]) => now - time < RATE_WINDOW_MS && posts <= handled);
  progress = [...recent, [now, handled]];
  const [since, before] = progress[0];
  return now - since < 1000 ? null : (1000 * (handled - before)) / (now - since);
}

function showConnection(state, label, problem = "") {
  document.body.dataset.state = state;
  if (byId("connection").textContent !== label) byId("connection").textContent = label;
  if (byId("offline").textContent !== problem) byId("offline").textContent = problem;
  byId("offline").hidden = !problem;
}

function show({ view, terms, status }) {
  const topic = settings.get("topic") ?? "";
  const finished = status.sources.length && status.sources.every(({ state }) => state === "finished");
  showConnection(...(finished ? ["finished", "Replay finished"] : ["live", "Live"]));
  showPipeline(status, rate(status.handled));
  showSummary(view, topic);
  showTopics(view, topic, (name) => change({ topic: name }));
  showTerms(terms);
  charts.show(view, picked);
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  try {
    const answer = await get("api/view", settings);
    if (mine !== round) return;
    lastAnswer = Date.now() / 1000;
    show(answer);
    // Whoever has scrolled down is reading: newer posts wait, while deleted ones still leave.
    const reading = byId("posts").scrollTop > 0 && newestShown;
    const [start, end] = picked ?? [answer.view.start, reading ? newestShown + 1 : answer.view.end];
    const posts = await get("api/posts", new URLSearchParams({ ...Object.fromEntries(settings), start, end }));
    if (mine !== round) return;
    newestShown = posts[0]?.time;
    showPosts(posts, picked);
  } catch (error) {
    if (mine !== round) return;
    const since = lastAnswer ? ` These figures are from ${moment(lastAnswer, SECOND)}.` : "";
    const problem = error.cause === "refused" ? error.message : "umore is not answering.";
    showConnection("offline", "Disconnected", `${problem}${since} Trying again.`);
  }
  if (mine === round) timer = setTimeout(() => document.hidden || refresh(), POLL_MS);
}

for (const button of document.querySelectorAll(".choice button")) {
  const { setting } = button.parentElement.dataset;
  const unzoom = setting === "last" ? { start: "", end: "" } : {};
  button.addEventListener("click", () => change({ [setting]: button.value, ...unzoom }));
}

function onTopic() {
  const typed = byId("topic").value.trim();
  const isTag = [...byId("topics").options].some(({ value }) => value === typed);
  change({ topic: !typed || isTag || typed.startsWith("#") ? typed : `#${typed}` });
}

byId("topic").addEventListener("change", onTopic);
byId("topic").addEventListener("input", ({ target }) => target.value || onTopic());
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("unpin").addEventListener("click", () => pick(null));
document.addEventListener("visibilitychange", () => document.hidden || refresh());
showControls();
refresh();
