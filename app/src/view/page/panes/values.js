// The present value of every series.

import { byId, element, setText } from "../elements.js";
import { short } from "../numbers.js";

export class Values {
  steps = 0;
  /** @type {HTMLElement[]} */
  #cells = [];

  /** @param {import("../history.js").History} history */
  constructor(history) {
    this.history = history;
  }

  draw() {
    const { series } = this.history.model;
    if (this.#cells.length === 0) {
      const names = [{ name: "t", doc: "" }, ...series, { name: "steps taken", doc: "" }];
      this.#cells = names.map(() => element("td"));
      const rows = names.map(({ name, doc }, index) => element("tr", { title: doc }, element("th", {}, name), this.#cells[index]));
      byId("values").replaceChildren(element("table", {}, ...rows));
    }
    this.#cells.forEach((cell, column) => {
      if (column > series.length) return setText(cell, String(this.steps));
      const value = this.history.latest(column);
      setText(cell, short(value, 6) + (series[column - 1]?.angle ? ` (${((value * 180) / Math.PI).toFixed(1)}°)` : ""));
    });
  }
}
