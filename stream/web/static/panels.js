// Everything on the page but the charts.

import * as format from "./format.js";
import { byId, element, fill, POLARITIES } from "./format.js";

const MARKS = { positive: "▲", negative: "▼", mixed: "◆", neutral: "●" };
const LISTED_TAGS = 4;

const none = (text) => element("li", "none", text);
const figure = (name, value, className) =>
  element("div", className, element("dt", "", name), element("dd", "", value));

function polarityBar(counts) {
  const parts = POLARITIES.filter((name) => counts[name]).map((name) => {
    const part = element("i", name);
    part.style.flexGrow = counts[name];
    return part;
  });
  return element("div", "bar", ...parts);
}

export function showSummary(view, topic) {
  const { totals } = view;
  const { posts, mood, mood_low: low, mood_high: high } = totals;
  // No lean is claimed while the interval holds zero.
  const lean = !posts ? "" : low > 0 ? "positive" : high < 0 ? "negative" : "";
  byId("subject").textContent = topic ? `Mood of ${topic}` : "Mood of all posts";
  byId("mood").textContent = posts ? format.points(mood) : "–";
  byId("mood").className = lean;
  byId("verdict").replaceChildren(
    element("b", "", !posts ? "" : lean ? `Leans ${lean}` : "No clear lean"),
    posts ? `95%: ${format.interval(low, high)}` : "",
  );
  const keys = POLARITIES.map((name) =>
    element("span", `key ${name}`, element("b", "", format.percent(totals[name], posts)), ` ${name}`),
  );
  byId("split").replaceChildren(...(posts ? [polarityBar(totals), element("p", "", ...keys)] : []));
  byId("figures").replaceChildren(
    figure("posts", format.count(posts)),
    figure("subjective", format.percent(totals.subjective, posts)),
    figure("ironic", format.percent(totals.ironic, posts)),
  );
  byId("volume-title").textContent = `Posts every ${format.duration(view.step)}`;
  byId("notes").textContent = notes(view).filter(Boolean).join(" ");
  showEmpty(view);
}

const notes = ({ totals, series, start, end, step, outside, partial }) => [
  totals.posts && `${format.stretch(start, end, step)}, local time. The band is the 95% interval.`,
  totals.posts && series.posts.includes(0) && "Hatching means no posts.",
  totals.posts && "Click for a moment’s posts; drag to zoom.",
  totals.skipped && `${format.count(totals.skipped)} not classified.`,
  outside > 0 && `${format.plural(outside, "post")} at other times.`,
  partial && "Rare hashtags are dropped to save memory, so this one’s first posts may be missing.",
];

function showEmpty({ totals, everything }) {
  const [title, hint] = byId("empty").children;
  byId("empty").hidden = totals.posts > 0;
  [title.textContent, hint.textContent] = !everything
    ? ["Waiting for the first posts", "The chart starts as soon as one is labelled."]
    : totals.skipped
      ? ["No post was classified", "They are empty, or in another language."]
      : ["No posts match", "Try a longer period, or clear the filters."];
}

function topicButton(name, topic, choose, ...children) {
  const button = element("button", "", ...children);
  Object.assign(button, { type: "button", title: name, ariaPressed: name === topic });
  button.addEventListener("click", () => choose(name === topic ? "" : name));
  return button;
}

export function showTopics({ top, rising, tags }, topic, choose) {
  const row = (hashtag, amount) => {
    const mood = element("b", format.tone(hashtag.mood), format.points(hashtag.mood));
    const cells = [element("bdi", "", hashtag.name), element("span", "", amount), polarityBar(hashtag), mood];
    return element("li", "", topicButton(hashtag.name, topic, choose, ...cells));
  };
  const growth = ({ growth }) => (growth ? `×${growth < 10 ? growth.toFixed(1) : format.short(Math.round(growth))}` : "new");
  fill(byId("top"), [top, topic], () =>
    top.length ? top.map((each) => row(each, format.short(each.posts))) : [none("No hashtags yet.")],
  );
  fill(byId("rising"), [rising, topic], () =>
    rising.length ? rising.map((each) => row(each, growth(each))) : [none("Nothing is gaining ground.")],
  );
  fill(byId("tags"), [tags, topic], () =>
    tags.slice(0, LISTED_TAGS).map((tag) => topicButton(tag, topic, choose, tag)),
  );
  const names = [...new Set([...tags, ...[...top, ...rising].map(({ name }) => name)])].sort();
  fill(byId("topics"), names, () => names.map((name) => new Option(name)));
}

export function showTerms(terms) {
  const chip = ({ ngram, score, positive, negative }) => {
    const item = element("li", `term ${format.tone(score)}`, element("bdi", "", ngram), element("b", "", format.signed(score, 1)));
    item.title = `In ${format.count(positive)} positive and ${format.count(negative)} negative seeded posts`;
    return item;
  };
  const waiting = "Terms appear here as the lexicon learns them from posts that hold its seeds.";
  fill(byId("terms"), terms, () => (terms.length ? terms.map(chip) : [none(waiting)]));
}

function postItem(post) {
  const polarity = element("span", `label ${post.polarity}`, `${MARKS[post.polarity]} ${post.polarity}`);
  const flags = [post.retweet && "retweet", post.truncated && "cut short"];
  const time = element("time", "", format.moment(post.time, format.SECOND));
  time.title = format.moment(post.time, { ...format.DATE, ...format.SECOND });
  const head = element(
    "header",
    "",
    polarity,
    post.ironic && element("span", "label ironic", "ironic"),
    ...flags.map((flag) => flag && element("span", "", flag)),
    time,
  );
  const words = Object.entries(post.words).flatMap(([label, drivers]) =>
    drivers.map(({ name, weight }) => {
      const word = element("bdi", label, `${{ positive: "+", negative: "−", ironic: "~" }[label]} ${name}`);
      word.title = `Adds ${weight.toFixed(2)} to the log-odds of ${label}`;
      return word;
    }),
  );
  const text = element("p", "text", post.text);
  text.lang = "it";
  return element("li", "post", head, text, words.length && element("p", "words", ...words));
}

export function showPosts(posts, picked) {
  const [start, end] = picked ?? [];
  byId("feed-title").textContent = picked ? format.stretch(start, end, end - start) : "Latest posts";
  byId("unpin").hidden = !picked;
  const nothing = picked ? "No such posts are held for this moment." : "No posts to show.";
  fill(byId("posts"), [posts, nothing], () => (posts.length ? posts.map(postItem) : [none(nothing)]));
}

const SOURCES = { file: "File", x: "X stream", x_search: "X search", bluesky: "Bluesky" };
const TROUBLED_STATES = ["retrying", "over_budget", "failed"];
const SILENT_SECONDS = 60;
const TROUBLING_LAG = 1000;

function sourceFigure({ name, state, silent_seconds: silence }) {
  const silent = state === "connected" && silence > SILENT_SECONDS;
  const text = silent ? `silent for ${format.duration(silence)}` : state.replace("_", " ");
  return figure("Source", `${SOURCES[name] ?? name}, ${text}`, (silent || TROUBLED_STATES.includes(state)) && "trouble");
}

export function showPipeline(status, rate) {
  const { lag_records: lag, buffered_posts: buffered, budget_used: used, budget_limit: limit } = status;
  const waiting = [lag && format.plural(lag, "record"), buffered && format.plural(buffered, "post")];
  const budget = limit ? `, ${format.percent(used, limit)} of budget` : "";
  const known = status.sources.length > 0;
  const sources = known ? status.sources.map(sourceFigure) : [figure("Source", "unknown")];
  const figures = [
    figure("Rate", rate == null ? "–" : `${rate > 0 && rate < 10 ? rate.toFixed(1) : format.count(rate)} posts/s`),
    figure("Lag", waiting.filter(Boolean).join(" + ") || "none", lag + buffered > TROUBLING_LAG && "trouble"),
    ...sources,
    figure("Spend", known ? `$${status.spend_dollars.toFixed(2)}${budget}` : "unknown", limit && used >= 0.8 * limit && "trouble"),
    status.gap_seconds && figure("Missed", format.duration(status.gap_seconds), "trouble"),
    status.dropped_posts && figure("Dropped", format.plural(status.dropped_posts, "post"), "trouble"),
    status.unreachable && figure("Metrics", "unreachable", "trouble"),
  ];
  byId("pipeline").replaceChildren(...figures.filter(Boolean));
}
