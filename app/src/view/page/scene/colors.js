// The colours of trails and masses, and those of the theme.

/** @import { Rgb } from "../protocol.d.ts" */

/** How many shades a trail has. */
export const LEVELS = 16;

/** Without stops, each mass has shades of its own colour. @type {{ name: string, stops?: Rgb[] }[]} */
export const SCALES = [
  { name: "each its own" },
  { name: "heat", stops: [[70, 40, 160], [185, 50, 130], [240, 105, 65], [250, 200, 60]] },
  { name: "blue to red", stops: [[40, 100, 225], [45, 190, 190], [235, 195, 60], [225, 50, 55]] },
];

/**
 * @param {Rgb} color
 * @param {number} [opacity]
 */
export function css(color, opacity = 1) {
  return `rgb(${color.map(Math.round).join(" ")} / ${opacity})`;
}

/**
 * @param {Rgb} from
 * @param {Rgb} to
 * @param {number} fraction
 */
export function mix(from, to, fraction) {
  return /** @type {Rgb} */ (from.map((part, index) => part + (to[index] - part) * fraction));
}

/**
 * The shades of a trail, from slow to fast. Fast is what stands out more from the background.
 * @param {Rgb} own
 * @param {number} scale an index into SCALES
 * @param {boolean} isDark
 */
export function shades(own, scale, isDark) {
  const isPale = own.every((part) => part > 200);
  /** @type {Rgb[]} */
  const ownStops = isDark
    ? [mix(own, [20, 26, 44], 0.6), own, mix(own, [255, 255, 255], 0.7)]
    : [mix(own, [200, 206, 216], 0.7), isPale ? [130, 135, 142] : own, mix(own, [15, 15, 35], isPale ? 0.85 : 0.5)];
  const stops = SCALES[scale]?.stops ?? ownStops;
  return Array.from({ length: LEVELS }, (_, level) => {
    const place = (level / (LEVELS - 1)) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    return mix(stops[below], stops[below + 1], place - below);
  });
}

/** The present values of the style sheet's colours. */
export function theme() {
  const style = getComputedStyle(document.documentElement);
  const [ink, muted, line, accent, page] = ["ink", "muted", "line", "accent", "page"].map((name) => style.getPropertyValue(`--${name}`));
  return { ink, muted, line, accent, page, font: `11px ${style.fontFamily}` };
}
