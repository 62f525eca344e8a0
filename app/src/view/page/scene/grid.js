// The grid behind a plane scene, and the floor beneath a spatial one.

import { roundDown, short } from "../numbers.js";

/** @import { Brush } from "./index.js" */

/**
 * The round values between two, about `spacing` apart.
 * @param {number} low
 * @param {number} high
 * @param {number} spacing
 */
function ticks(low, high, spacing) {
  const step = roundDown(spacing);
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 100) || 0;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** @param {Brush} brush */
export function drawGrid(brush) {
  const { context, colors } = brush;
  Object.assign(context, { lineWidth: 1, strokeStyle: colors.line, fillStyle: colors.muted, font: colors.font });
  context.beginPath();
  (brush.camera.spatial ? floor : plane)(brush);
  context.globalAlpha = brush.camera.spatial ? 0.9 : 0.5;
  context.stroke();
  context.globalAlpha = 1;
}

/** @param {Brush} brush */
function plane({ context, camera, stage }) {
  const { width, height, centre, scale } = camera;
  const [across, up] = [width, height].map((side, axis) => {
    const unit = stage.axes[axis]?.scale ?? 1;
    const reach = side / 2 / scale;
    const values = ticks((centre[axis] - reach) / unit, (centre[axis] + reach) / unit, 150 / scale / unit);
    return values.map((value) => ({ label: short(value, 6), pixel: Math.round(camera.project([value * unit, value * unit, 0])[axis]) + 0.5 }));
  });
  Object.assign(context, { textAlign: "left", textBaseline: "bottom" });
  for (const { label, pixel } of across) {
    context.moveTo(pixel, 0);
    context.lineTo(pixel, height);
    if (pixel > 36) context.fillText(label, pixel + 4, height - 4);
  }
  for (const { label, pixel } of up) {
    context.moveTo(0, pixel);
    context.lineTo(width, pixel);
    context.fillText(label, 6, pixel - 2);
  }
  if (stage.axes[1]) context.fillText(`↑ ${stage.axes[1].name}`, 44, 24);
  context.textAlign = "right";
  if (stage.axes[0]) context.fillText(`${stage.axes[0].name} →`, width - 10, height - 22);
}

/** @param {Brush} brush */
function floor({ context, camera, stage }) {
  const { low, high } = camera;
  const side = Math.max(high[0] - low[0], high[1] - low[1], (high[2] - low[2]) / 2);
  const step = roundDown(side / 5);
  const [xs, ys] = [0, 1].map((axis) => {
    const middle = (low[axis] + high[axis]) / 2;
    return ticks(middle - side / 2 - step / 2, middle + side / 2 + step / 2, step);
  });
  const line = (/** @type {number[]} */ from, /** @type {number[]} */ to) => {
    const [a, b] = [camera.project(from), camera.project(to)];
    context.moveTo(a[0], a[1]);
    context.lineTo(b[0], b[1]);
  };
  const [x0, x1, y0, y1, z] = [xs[0], xs[xs.length - 1], ys[0], ys[ys.length - 1], low[2]];
  xs.forEach((x) => line([x, y0, z], [x, y1, z]));
  ys.forEach((y) => line([x0, y, z], [x1, y, z]));

  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  for (let axis = 0; axis < 3; axis++) {
    const [x, y, across, up] = [46, camera.height - 46, camera.right[axis], camera.up[axis]];
    context.moveTo(x, y);
    context.lineTo(x + 24 * across, y - 24 * up);
    context.fillText(stage.axes[axis]?.name ?? "xyz"[axis], x + 33 * across, y - 33 * up);
  }
}
