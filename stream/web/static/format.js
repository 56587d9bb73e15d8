// Elements and numbers. Text only ever becomes text nodes: nothing here parses markup.

export const POLARITIES = ["negative", "mixed", "neutral", "positive"];

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const drawn = new WeakMap();

// Leaves a node alone while its data is the same, which keeps focus and selected text.
export function fill(node, data, children) {
  const fingerprint = JSON.stringify(data);
  if (drawn.get(node) === fingerprint) return;
  drawn.set(node, fingerprint);
  node.replaceChildren(...children().filter(Boolean));
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (number) => Math.round(number).toLocaleString("en");
export const short = (number) => compact.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
export const tone = (number) => (number > 0 ? "positive" : number < 0 ? "negative" : "");

export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return (Number(size) === 0 ? "" : number > 0 ? "+" : "−") + size;
}

export const points = (share) => signed(100 * share);
export const interval = (low, high) => `${points(low)} to ${points(high)}`;

export function duration(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? units.at(-1);
  return `${Math.round(seconds / size)} ${unit}`;
}

export const DAY = { day: "numeric", month: "short" };
export const DATE = { ...DAY, year: "numeric" };
export const MINUTE = { hour: "2-digit", minute: "2-digit" };
export const SECOND = { ...MINUTE, second: "2-digit" };

export const moment = (time, parts) => new Date(time * 1000).toLocaleString("en-GB", parts);

export function stretch(start, end, step, withDay = true) {
  const clock = step < 60 ? SECOND : MINUTE;
  const parts = step >= 86400 ? DATE : withDay ? { ...DAY, ...clock } : clock;
  const sameDay = moment(start, DATE) === moment(end, DATE);
  return `${moment(start, parts)} – ${moment(end, sameDay ? clock : parts)}`;
}
