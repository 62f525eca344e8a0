// The derived equations, typeset by Temml.

import { byId, element } from "../elements.js";

/** Typesetting more than this at once would hold up the motion. */
const BATCH = 60;
/** A formula of more characters is left as its source. */
const LONGEST = 20_000;

/** @param {import("../protocol.d.ts").Model} model */
export function showEquations({ doc, formulas }) {
  const pane = byId("equations");
  const paragraphs = doc.split("\n\n").map((paragraph) => element("p", {}, paragraph));
  pane.replaceChildren(...paragraphs);
  if (formulas.length === 0) pane.append(element("p", { className: "note" }, "This model is written by hand, so it has no derived equations to show."));
  const append = (/** @type {number} */ first) => {
    pane.append(...formulas.slice(first, first + BATCH).map(typeset));
    const left = formulas.length - first - BATCH;
    if (left <= 0) return;
    const more = element("button", {}, `Show more (${left} left)`);
    more.onclick = () => {
      more.remove();
      append(first + BATCH);
    };
    pane.append(more);
  };
  append(0);
}

/** @param {string} formula */
function typeset(formula) {
  const node = element("div", { className: "formula" });
  // Inline mathematics, unlike displayed, can be broken across lines.
  if (formula.length > LONGEST) node.textContent = formula;
  else temml.render(formula.replaceAll("\\frac", "\\dfrac"), node, { wrap: "tex", trust: false, throwOnError: false });
  return node;
}
