// Boxes, cylinders and spheres: their shading, and what hides what. `scene/solids.rs` does the same for a GIF.

import { vector } from "./camera.js";
import { css, mix } from "./colors.js";

/** @import { Camera } from "./camera.js" */
/** @import { Piece, Vector } from "../protocol.d.ts" */
/** @import { Brush } from "./index.js" */

/**
 * The oriented box that holds a thing: its axes, and half its size along each.
 * @typedef {{ centre: Vector, axes: Vector[], half: number[] }} Bounds
 */

/** The direction of the light: to the right, up and towards the eye. */
const LIGHT = [-0.36, 0.8, 0.48];
/** Among more things than this, only their centres decide the order. */
const MOST_COMPARED = 150;

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => Vector} */
export const cross = (a, b) => vector((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
/** @type {(a: number[], b: number[]) => Vector} */
const minus = (a, b) => vector((axis) => a[axis] - b[axis]);

/**
 * @param {Float64Array} scene
 * @param {number} at where the solid's numbers begin
 * @returns {Bounds}
 */
export function solidBounds(scene, at) {
  const axes = [0, 1, 2].map((column) => vector((row) => scene[at + 3 + 3 * row + column]));
  return { centre: vector((axis) => scene[at + axis]), axes, half: vector((axis) => Math.abs(scene[at + 12 + axis])) };
}

/**
 * @param {Float64Array} scene
 * @param {number} from where each end begins
 * @param {number} to
 * @returns {Bounds}
 */
export function segmentBounds(scene, from, to) {
  const along = vector((axis) => scene[to + axis] - scene[from + axis]);
  const length = Math.hypot(...along);
  const axes = length > 0 ? [vector((axis) => along[axis] / length)] : [];
  return { centre: vector((axis) => scene[from + axis] + along[axis] / 2), axes, half: [length / 2] };
}

/**
 * How far a thing reaches from its centre along a unit vector.
 * @param {Bounds} bounds
 * @param {number[]} direction
 */
export function reach({ axes, half }, direction) {
  return axes.reduce((sum, axis, index) => sum + Math.abs(dot(axis, direction)) * half[index], 0);
}

/**
 * Whether the pictures of two things overlap, with the eye on the first one's side of the face that parts them best.
 * @param {Bounds} thing
 * @param {Bounds} other
 * @param {Camera} camera
 */
function hides(thing, other, { right, up, near }) {
  const apart = minus(thing.centre, other.centre);
  const gap = (/** @type {Vector} */ normal) => Math.abs(dot(apart, normal)) - reach(thing, normal) - reach(other, normal);
  if (gap(right) > 0 || gap(up) > 0) return false;
  const best = [...thing.axes, ...other.axes].reduce((best, normal) => (gap(normal) > gap(best) ? normal : best), near);
  return dot(apart, best) * dot(best, near) > 0;
}

/**
 * Paints things so that each comes after those that it hides.
 * @param {{ bounds: Bounds, draw: () => void }[]} things
 * @param {Camera} camera
 * @param {boolean} hasSolids without which the centres decide
 */
export function paintInDepth(things, camera, hasSolids) {
  const waiting = things.toSorted((a, b) => dot(minus(b.bounds.centre, a.bounds.centre), camera.near));
  const compares = hasSolids && things.length <= MOST_COMPARED;
  /** @type {typeof things} */
  const path = [];
  for (let next; (next = path.pop() ?? waiting.pop()); ) {
    const { bounds } = next;
    const place = compares ? waiting.findLastIndex((other) => hides(bounds, other.bounds, camera)) : -1;
    if (place < 0) next.draw();
    else path.push(next, ...waiting.splice(place, 1));
  }
}

/**
 * The faces that the eye sees, shaded by Lambert's law.
 * @param {Brush} brush
 * @param {Piece} piece
 */
export function drawSolid({ context, camera, history: { scene }, stage }, { shape, at, color }) {
  const { centre, axes, half } = solidBounds(scene, at);
  const place = (/** @type {Vector} */ unit) => vector((i) => centre[i] + dot(unit, axes.map((axis, k) => axis[i] * half[k])));
  Object.assign(context, { lineWidth: 0.7, lineJoin: "round" });
  for (const { corners, tint } of stage.meshes[shape] ?? []) {
    const points = corners.map(place);
    const normal = cross(minus(points[2], points[0]), minus(points[3], points[1]));
    const seen = [camera.right, camera.up, camera.near].map((axis) => dot(axis, normal) / Math.hypot(...normal));
    if (!(seen[2] > 0)) continue;
    const light = tint * (0.5 + 0.5 * Math.max(0, dot(seen, LIGHT)));
    // The stroke closes the seams between faces.
    context.fillStyle = context.strokeStyle = css(mix([0, 0, 0], mix(color ?? [150, 160, 175], [255, 255, 255], 0.25), light));
    context.beginPath();
    points.map((point) => camera.project(point)).forEach(([x, y]) => context.lineTo(x, y));
    context.closePath();
    context.fill();
    context.stroke();
  }
}
