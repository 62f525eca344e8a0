// Builds the page's elements. Children go in as nodes or as text, never as markup, so that names
// and doc comments stay text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} label
 * @param {string[]} names
 * @param {(index: number) => void} choose
 */
export function menu(label, names, choose) {
  const options = names.map((name) => element("option", {}, name));
  const select = element("select", { ariaLabel: label }, ...options);
  select.addEventListener("change", () => choose(select.selectedIndex));
  return select;
}

/**
 * Leaves unchanged text alone, which spares the layout and keeps a selection.
 * @param {HTMLElement} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

let noticeTimer = 0;

/**
 * Shows a message over the scene, or with no text takes it away.
 * @param {string} text
 * @param {{ alarm?: boolean, lasting?: boolean }} [manner]
 */
export function notify(text, { alarm = false, lasting = false } = {}) {
  const notice = byId("notice");
  setText(notice, text);
  notice.hidden = !text;
  notice.classList.toggle("alarm", alarm);
  clearTimeout(noticeTimer);
  if (!lasting) noticeTimer = setTimeout(() => (notice.hidden = true), 6000);
}
