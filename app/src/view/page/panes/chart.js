// One titled chart, drawn by uPlot.

import { element } from "../elements.js";
import { short } from "../numbers.js";
import { theme } from "../scene/colors.js";

/** @typedef {[number, number]} Range */
/** @typedef {{ color?: string, values: number[], filled?: boolean }} Line */

export class Chart {
  /** @type {uPlot | undefined} */
  #plot;
  #form = "";
  /** @type {[Range, Range]} */
  #ranges = [[0, 1], [0, 1]];
  /** @type {[number[], number[]] | undefined} */
  #curve;
  #body = element("div");

  /**
   * @param {string} title
   * @param {number} height
   * @param {Node[]} controls
   */
  constructor(title, height, ...controls) {
    this.height = height;
    const heading = element("div", { className: "heading" }, element("h2", {}, title), ...controls);
    this.node = element("div", { className: "chart" }, heading, this.#body);
  }

  /**
   * @param {[Range, Range]} ranges
   * @param {number[]} xs ascending
   * @param {Line[]} lines
   */
  draw(ranges, xs, lines) {
    const colors = theme();
    const width = this.#body.clientWidth;
    const form = JSON.stringify([width, colors, lines.map(({ color }) => color)]);
    this.#ranges = ranges;
    if (form !== this.#form) {
      this.destroy();
      this.#plot = new uPlot(this.#options(width, colors, lines), [[]], this.#body);
      this.#form = form;
    }
    this.#plot?.setData([xs, ...lines.map(({ values }) => values.map((value) => (Number.isFinite(value) ? value : null)))]);
  }

  /**
   * A curve that may double back, which uPlot has axes for but no series.
   * @param {[Range, Range]} ranges
   * @param {number[]} xs
   * @param {number[]} ys
   */
  drawCurve(ranges, xs, ys) {
    this.#curve = [xs, ys];
    this.draw(ranges, ranges[0], [{ color: "transparent", values: ranges[1] }]);
  }

  destroy() {
    this.#plot?.destroy();
  }

  /**
   * @param {number} width
   * @param {ReturnType<typeof theme>} colors
   * @param {Line[]} lines
   * @returns {uPlot.Options}
   */
  #options(width, colors, lines) {
    /** @type {(size: number, space: number) => uPlot.Axis} */
    const axis = (size, space) => ({
      size,
      space,
      gap: 4,
      font: colors.font,
      stroke: colors.muted,
      grid: { stroke: colors.line, width: 1 },
      ticks: { show: false },
      values: (_, splits) => labels(splits),
    });
    const series = lines.map(({ color = colors.accent, filled }) => ({
      stroke: color,
      width: 1.5,
      fill: filled ? `${color}44` : undefined,
      points: { show: false },
    }));
    return {
      width,
      height: this.height,
      padding: [8, 18, 0, 0],
      pxAlign: false,
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, range: () => this.#ranges[0] }, y: { range: () => this.#ranges[1] } },
      axes: [axis(22, 56), axis(50, 26)],
      series: [{}, ...series],
      hooks: { draw: [(plot) => this.#strokeCurve(plot, colors.accent)] },
    };
  }

  /**
   * @param {uPlot} plot
   * @param {string} color
   */
  #strokeCurve(plot, color) {
    if (!this.#curve) return;
    const [[xs, ys], context] = [this.#curve, plot.ctx];
    const pixel = (/** @type {number} */ row) => [plot.valToPos(xs[row], "x", true), plot.valToPos(ys[row], "y", true)];
    context.save();
    Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: 1.2 * devicePixelRatio, lineJoin: "round" });
    context.beginPath();
    xs.map((_, row) => pixel(row)).forEach(([x, y]) => context.lineTo(x, y));
    context.stroke();
    const [x, y] = pixel(xs.length - 1);
    context.beginPath();
    context.arc(x, y, 3.5 * devicePixelRatio, 0, 2 * Math.PI);
    context.fill();
    context.restore();
  }
}

/**
 * With as few digits as tell the ticks apart.
 * @param {number[]} values
 */
function labels(values) {
  const step = Math.abs(values[1] - values[0]) || 1;
  const digits = Math.log10(Math.max(step, ...values.map(Math.abs)) / step) + 3;
  return values.map((value) => (Math.abs(value) < 1e-6 * step ? "0" : short(value, Math.min(15, Math.floor(digits) || 3))));
}
