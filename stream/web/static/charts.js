// Mood, volume and shares over one time axis.

import { bySign, colour, hatchGaps, loneIntervals, lonePoints, shade, zeroLine } from "./drawing.js";
import * as format from "./format.js";
import { byId, element, POLARITIES } from "./format.js";

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

export class Charts {
  // `pick` is given a point's start and end; `zoom` those of a dragged stretch.
  constructor({ pick, zoom }) {
    Object.assign(this, { pick, zoom, view: null, picked: null, plots: [] });
    new ResizeObserver(() => this.build()).observe(byId("mood-chart"));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.build());
    document.fonts.ready.then(() => this.build());
    byId("mood-chart").addEventListener("keydown", (event) => this.onKey(event));
  }

  show(view, picked) {
    Object.assign(this, { view, picked });
    const { series, step } = view;
    const times = series.time.map((time) => time + step / 2);
    const hundredths = (name) => series[name].map((share) => (share == null ? null : 100 * share));
    const share = (name) =>
      series[name].map((part, at) => (series.posts[at] ? (100 * part) / series.posts[at] : null));
    let below = times.map(() => 0);
    const stacked = POLARITIES.map((name) => (below = below.map((sum, at) => sum + series[name][at])));
    const columns = [
      ["mood_high", "mood_low", "mood"].map(hundredths),
      stacked.reverse(),
      ["subjective", "ironic"].map(share),
    ];
    this.plots.forEach((plot, index) => plot.setData([times, ...columns[index]]));
  }

  build() {
    this.plots.forEach((plot) => plot.destroy());
    const curve = uPlot.paths.spline();
    const line = (stroke, more) => ({
      stroke,
      paths: curve,
      width: 1.75,
      points: { show: false, size: 6, fill: stroke, filter: (plot, at) => lonePoints(plot.data[at]) },
      ...more,
    });
    const edge = { paths: curve, width: 0, stroke: "transparent", points: { show: false } };
    const bars = uPlot.paths.bars({ size: [0.78, 40] });
    const bar = (name) => ({ paths: bars, fill: colour(name), width: 0, points: { show: false } });
    const reach = (low, high) => Math.min(100, 25 * Math.ceil(Math.max(-low, high, 25) / 25));
    this.plots = [
      this.plot("mood-chart", {
        series: [edge, edge, line((plot) => bySign(plot), { width: 2.75 })],
        bands: [{ series: [1, 2], fill: (plot) => bySign(plot, "2b") }],
        range: (_, low, high) => [-reach(low, high), reach(low, high)],
        splits: (top) => (top > 75 ? [-1, -0.5, 0, 0.5, 1] : [-1, 0, 1]).map((part) => part * top),
        label: format.signed,
        under: (plot) => [zeroLine, loneIntervals].forEach((draw) => draw(plot)),
        timeAxis: true,
      }),
      this.plot("volume-chart", {
        series: POLARITIES.toReversed().map(bar),
        range: (_, low, high) => [0, Math.max(1, uPlot.rangeNum(0, high ?? 1, 0, true)[1])],
        splits: (top) => [0, top],
        label: format.short,
      }),
      this.plot("shares-chart", {
        series: [line(colour("subjective"), { dash: [8, 6] }), line(colour("ironic"))],
        range: () => [0, 100],
        splits: () => [0, 100],
        label: (value) => `${value}%`,
      }),
    ];
    if (this.view) this.show(this.view, this.picked);
  }

  plot(id, { series, bands, range, splits, label, under, timeAxis = false }) {
    const box = byId(id);
    const axis = {
      // uPlot scales only a whole number of pixels to the screen's density.
      font: `${Math.round(0.75 * rem())}px Inter, sans-serif`,
      stroke: colour("soft"),
      ticks: { show: false },
      grid: { stroke: colour("rule"), width: 1 },
    };
    const background = (plot) => {
      if (!this.view) return;
      plot.ctx.save();
      hatchGaps(plot, this.view);
      if (this.picked) shade(plot, ...this.picked);
      under?.(plot);
      plot.ctx.restore();
    };
    const click = (plot, _, listener) => (event) => {
      listener(event);
      this.onRelease(plot, event);
    };
    const options = {
      width: box.clientWidth,
      height: box.clientHeight,
      padding: [8, 1.3 * rem(), timeAxis ? 0 : 8, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        sync: { key: "time", filters: { pub: (type) => type === "mousemove" } },
        drag: { setScale: false, dist: 8 },
        bind: { mouseup: click, dblclick: () => null },
      },
      scales: { x: { range: () => [this.view?.start ?? 0, this.view?.end ?? 1] }, y: { range } },
      axes: [
        { ...axis, show: timeAxis, size: 1.9 * rem(), space: 5 * rem(), grid: { show: false }, values: timeLabels },
        {
          ...axis,
          size: 2.9 * rem(),
          splits: (plot) => splits(plot.scales.y.max),
          values: (_, values) => values.map((value) => label(value)),
        },
      ],
      series: [{}, ...series],
      bands,
      hooks: { drawAxes: [background], setCursor: timeAxis ? [(plot) => this.onHover(plot)] : [] },
    };
    const plot = new uPlot(options, [[], ...series.map(() => [])], box);
    plot.over.addEventListener("mouseleave", () =>
      this.plots.forEach((each) => each.setCursor({ left: -10, top: -10 })),
    );
    return plot;
  }

  indexAt(plot, left) {
    const { start, step, series } = this.view;
    const index = Math.floor((plot.posToVal(left, "x") - start) / step);
    return Math.max(0, Math.min(series.time.length - 1, index));
  }

  onRelease(plot, event) {
    if (!this.view || event.button !== 0) return;
    const { series, step } = this.view;
    const timeAt = (left) => series.time[this.indexAt(plot, left)];
    const { left, width } = plot.select;
    const clicked = timeAt(event.clientX - plot.over.getBoundingClientRect().left);
    plot.setSelect({ left: 0, width: 0 }, false);
    if (width >= 8) this.zoom(timeAt(left), timeAt(left + width) + step);
    else this.pick(clicked, clicked + step);
  }

  onKey(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move || !this.view) return;
    event.preventDefault();
    const { start, end, step } = this.view;
    const time = Math.max(start, Math.min(end - step, (this.picked?.[0] ?? end) + move * step));
    this.pick(time, time + step);
  }

  onHover(plot) {
    const tooltip = byId("tooltip");
    const { left } = plot.cursor;
    tooltip.hidden = !this.view || !(left >= 0);
    if (tooltip.hidden) return;
    tooltip.replaceChildren(...tooltipLines(this.view, this.indexAt(plot, left)));
    const x = left + plot.over.offsetLeft;
    const beside = left > plot.over.clientWidth / 2 ? x - tooltip.offsetWidth - 16 : x + 16;
    tooltip.style.left = `${Math.max(0, Math.min(beside, plot.width - tooltip.offsetWidth))}px`;
  }
}

function timeLabels(plot, times, axis, space, step) {
  const parts = (time) => {
    if (step >= 28 * 86400) return { month: "short", year: "numeric" };
    if (step >= 86400 || format.moment(time, format.SECOND) === "00:00:00") return format.DAY;
    return step < 60 ? format.SECOND : format.MINUTE;
  };
  return times.map((time) => format.moment(time, parts(time)));
}

function tooltipLines({ series, step }, at) {
  const posts = series.posts[at];
  const row = (name, value, key = "") => element("p", "", element("span", key, name), element("b", "", value));
  const title = element("b", "", format.stretch(series.time[at], series.time[at] + step, step));
  if (!posts) return [title, element("p", "", "No posts")];
  return [
    title,
    row("Mood", format.points(series.mood[at])),
    row("95% interval", format.interval(series.mood_low[at], series.mood_high[at])),
    row("Posts", format.count(posts)),
    ...[...POLARITIES.toReversed(), "subjective", "ironic"].map((name) =>
      row(name, format.percent(series[name][at], posts), `key ${name}`),
    ),
  ];
}
