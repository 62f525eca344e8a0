// Which colour is which mass, and what its shades stand for.

import { byId, element } from "../elements.js";
import { short } from "../numbers.js";
import { css } from "./colors.js";

/** Of more masses than this, evenly spaced ones are listed. */
const MOST_LISTED = 6;

/** @param {import("./index.js").Brush} brush */
export function showLegend({ stage: { tracers }, shadeStyles, look, top }) {
  const length = Math.min(tracers.length, MOST_LISTED);
  const cells = Array.from({ length }, (_, place) => {
    const index = Math.round((place * (tracers.length - 1)) / Math.max(1, length - 1));
    const [dot, ramp] = [element("span", { className: "dot" }), element("span", { className: "ramp" })];
    dot.style.background = css(tracers[index].color);
    ramp.style.background = `linear-gradient(to right, ${shadeStyles[index].join(", ")})`;
    return [element("span", {}, tracers[index].label, dot), ramp];
  });
  const ends = element("span", { className: "ends" }, element("span", {}, "0"), element("span", {}, short(top, 2)));
  const scale = [element("span", {}, look.turning ? "angular velocity" : "speed"), ends];
  byId("legend").replaceChildren(...(length ? [...cells.flat(), ...scale] : []));
}
