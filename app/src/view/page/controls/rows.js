// The rows of the control column: a name, and something to set it with.

import { element, menu } from "../elements.js";
import { short } from "../numbers.js";

/**
 * @param {string} name
 * @param {string} doc
 * @param {HTMLElement[]} controls
 */
export function row(name, doc, ...controls) {
  const title = doc ? `${name}: ${doc}` : name;
  return element("div", { className: "row", title }, element("span", { className: "name" }, name), ...controls);
}

/**
 * @param {string} name
 * @param {string[]} choices
 * @param {(index: number) => void} choose
 */
export function menuRow(name, choices, choose) {
  const select = menu(name, choices, choose);
  return { node: row(name, "", select), select };
}

/**
 * @param {string} name
 * @param {string} doc
 * @param {(text: string) => void} change
 */
export function toggleRow(name, doc, change) {
  const box = element("input", { type: "checkbox", ariaLabel: name });
  box.onchange = () => change(box.checked ? "1" : "0");
  return { node: row(name, doc, box), show: (/** @type {number} */ value) => void (box.checked = value !== 0) };
}

/**
 * A slider and a box. The box takes any text, so that it can go beyond the slider's ends.
 * @param {string} name
 * @param {{ range: [number, number], doc?: string, logarithmic?: boolean, whole?: boolean, degrees?: boolean }} form
 * @param {(text: string) => void} change
 */
export function sliderRow(name, { range, doc = "", logarithmic = false, whole = false, degrees = false }, change) {
  const unit = degrees ? 180 / Math.PI : 1;
  const place = (/** @type {number} */ value) => (logarithmic ? Math.log10(value) : value * unit);
  const [min, max] = range.map((end) => String(place(end)));
  const slider = element("input", { type: "range", min, max, step: "any", ariaLabel: name });
  const box = element("input", { type: "text", spellcheck: false, maxLength: 4000, ariaLabel: `${name}, as a number` });
  const written = (/** @type {number} */ value) => short(value) + (degrees ? "°" : "");
  let [isTyping, isSliding] = [false, false];

  slider.onpointerdown = () => (isSliding = true);
  slider.onpointerup = slider.onpointercancel = () => (isSliding = false);
  slider.oninput = () => {
    const at = slider.valueAsNumber;
    const grain = 10 ** Math.floor(Math.log10((Number(max) - Number(min)) / 200));
    const value = logarithmic ? Number((10 ** at).toPrecision(2)) : Math.round(at / grain) * grain;
    box.value = short(whole ? Math.round(value) : value, 12) + (degrees ? "°" : "");
    change(box.value);
  };
  box.oninput = () => (isTyping = true);
  box.onblur = () => (isTyping = false);
  box.onchange = () => {
    isTyping = false;
    change(degrees && Number.isFinite(Number(box.value)) ? `${box.value}°` : box.value);
  };

  /** @param {number} value NaN where a family's members differ */
  function show(value) {
    if (!isTyping) box.value = Number.isNaN(value) ? "mixed" : written(value * unit);
    if (!isSliding && !Number.isNaN(value)) slider.value = String(Math.max(place(value), Number(min)));
  }
  return { node: row(name, doc, slider, box), show };
}

/**
 * For rows that the page reads itself: passes on a number, or else refuses.
 * @param {(value: number) => void} accept
 * @param {(text: string) => void} refuse
 */
export function numeric(accept, refuse) {
  return (/** @type {string} */ text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (value >= 0 && value <= 1e9) accept(value);
    else refuse(`“${text}” is not a number from 0 to a billion.`);
  };
}
