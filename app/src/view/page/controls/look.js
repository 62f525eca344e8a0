// How the scene is drawn, and the theme. The browser remembers both.

import { byId, element, notify } from "../elements.js";
import { clamp } from "../numbers.js";
import { SCALES } from "../scene/colors.js";
import { menuRow, numeric, row, sliderRow } from "./rows.js";

const KEY = "leastaction-look-1";
const USUAL = { trail: 8, turning: false, scale: 0, top: 1, rodWidth: 3, rodColor: "", massRadius: 12, theme: "" };

export class Look {
  values = { ...USUAL, ...recall() };

  /** Shows a value that was not set by its own slider. @type {Map<string, (value: number) => void>} */
  #displays = new Map();

  /** @param {() => void} changed */
  constructor(changed) {
    const darkness = matchMedia("(prefers-color-scheme: dark)");
    const applyTheme = () => {
      document.documentElement.dataset.theme = this.values.theme || (darkness.matches ? "dark" : "light");
    };
    const change = (/** @type {Partial<typeof USUAL>} */ part) => {
      Object.assign(this.values, part);
      remember(this.values);
      applyTheme();
      changed();
    };
    applyTheme();
    darkness.onchange = () => change({});
    byId("theme").onclick = () => change({ theme: this.isDark ? "light" : "dark" });
    byId("look").append(...this.#rows(change));
  }

  /** A lone trail can be long before it tangles. @param {import("../protocol.d.ts").Model} model */
  load({ stage }) {
    this.values.trail = stage.tracers.length === 1 ? 30 : USUAL.trail;
    this.#displays.get("trail")?.(this.values.trail);
  }

  get isDark() {
    return document.documentElement.dataset.theme === "dark";
  }

  /** @param {(part: Partial<typeof USUAL>) => void} change */
  #rows(change) {
    /**
     * @param {string} name
     * @param {"trail" | "top" | "rodWidth" | "massRadius"} key
     * @param {[number, number]} range
     * @param {string} doc
     */
    const slider = (name, key, range, doc) => {
      const accept = (/** @type {number} */ value) => {
        change({ [key]: clamp(value, ...range) });
        show(this.values[key]);
      };
      const { node, show } = sliderRow(name, { range, doc }, numeric(accept, (text) => notify(text, { alarm: true })));
      show(this.values[key]);
      this.#displays.set(key, show);
      return node;
    };
    const measure = menuRow("colour by", ["speed", "angular velocity"], (index) => change({ turning: index === 1 }));
    const scale = menuRow("colour scale", SCALES.map(({ name }) => name), (index) => change({ scale: index }));
    measure.select.selectedIndex = Number(this.values.turning);
    scale.select.selectedIndex = this.values.scale;
    const color = element("input", { type: "color", ariaLabel: "rod colour", value: this.values.rodColor || "#8b949e" });
    color.oninput = () => change({ rodColor: color.value });
    return [
      slider("trail", "trail", [0, 60], "its length, in seconds of playing"),
      measure.node,
      scale.node,
      slider("scale top", "top", [0.1, 4], "where the colour scale ends, as a multiple of the usual greatest value"),
      slider("rod width", "rodWidth", [0, 12], "in pixels"),
      row("rod colour", "", color, element("button", { onclick: () => change({ rodColor: "" }) }, "auto")),
      slider("mass radius", "massRadius", [1, 40], "that of the heaviest, in pixels"),
    ];
  }
}

/** @returns {Partial<typeof USUAL>} */
function recall() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

/** @param {typeof USUAL} values */
function remember(values) {
  try {
    localStorage.setItem(KEY, JSON.stringify(values));
  } catch {
    // Where storage is switched off, the look lasts for as long as the page.
  }
}
