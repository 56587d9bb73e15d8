// What is painted on the charts' canvases beside uPlot's own series.

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const across = (plot, time) => plot.valToPos(time, "x", true);

// One colour above the zero line and another below it.
export function bySign(plot, opacity = "") {
  const { top, height } = plot.bbox;
  const zero = (plot.valToPos(0, "y", true) - top) / height;
  if (!Number.isFinite(zero)) return colour("neutral");
  const gradient = plot.ctx.createLinearGradient(0, top, 0, top + height);
  gradient.addColorStop(zero, colour("positive") + opacity);
  gradient.addColorStop(zero, colour("negative") + opacity);
  return gradient;
}

export function zeroLine(plot) {
  const { ctx, bbox } = plot;
  ctx.fillStyle = colour("soft");
  ctx.fillRect(bbox.left, Math.round(plot.valToPos(0, "y", true)), bbox.width, devicePixelRatio);
}

export function shade(plot, start, end) {
  const { ctx, bbox } = plot;
  const left = Math.max(across(plot, start), bbox.left);
  const right = Math.min(across(plot, end), bbox.left + bbox.width);
  ctx.fillStyle = `${colour("ink")}1c`;
  if (right > left) ctx.fillRect(left, bbox.top, right - left, bbox.height);
}

export function hatchGaps(plot, { series, step }) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  series.time.forEach((time, index) => {
    const left = across(plot, time);
    if (!series.posts[index]) ctx.rect(left, bbox.top, across(plot, time + step) - left, bbox.height);
  });
  ctx.clip();
  ctx.beginPath();
  for (let x = bbox.left - bbox.height; x < bbox.left + bbox.width; x += 7 * devicePixelRatio) {
    ctx.moveTo(x, bbox.top + bbox.height);
    ctx.lineTo(x + bbox.height, bbox.top);
  }
  ctx.setLineDash([]);
  ctx.strokeStyle = `${colour("neutral")}aa`;
  ctx.lineWidth = devicePixelRatio;
  ctx.stroke();
  ctx.restore();
}

// A point with a gap on both sides belongs to no line, and so to no band.
export const lonePoints = (values) =>
  values.flatMap((value, at) =>
    value != null && values[at - 1] == null && values[at + 1] == null ? [at] : [],
  );

export function loneIntervals(plot) {
  const [times, high, low, mood] = plot.data;
  const width = 8 * devicePixelRatio;
  plot.ctx.fillStyle = bySign(plot, "2b");
  for (const at of lonePoints(mood)) {
    const [top, bottom] = [high, low].map((edge) => plot.valToPos(edge[at], "y", true));
    plot.ctx.fillRect(across(plot, times[at]) - width / 2, top, width, bottom - top);
  }
}
