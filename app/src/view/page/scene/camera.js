// From the scene to the canvas. It glides to hold everything that has been seen.

import { clamp } from "../numbers.js";

/** @import { Extent, Vector } from "../protocol.d.ts" */

/** Pixels kept free at each side. */
const MARGIN = 46;

/** @param {(axis: number) => number} part */
export const vector = (part) => /** @type {Vector} */ ([0, 1, 2].map(part));

export class Camera {
  width = 1;
  height = 1;
  low = vector(() => -1);
  high = vector(() => 1);
  /** The point at the middle of the canvas, and the pixels to a unit of length; none at first. */
  centre = vector(() => 0);
  scale = 0;
  /** The directions of the scene that point right, up and towards the viewer. */
  right = vector((axis) => Number(axis === 0));
  up = vector((axis) => Number(axis === 1));
  near = vector((axis) => Number(axis === 2));
  #yaw = 0.6;
  #pitch = 0.35;
  #zoom = 1;
  #shift = vector(() => 0);

  /** @param {boolean} spatial */
  constructor(spatial) {
    this.spatial = spatial;
    this.drag(0, 0);
  }

  /** @param {Extent} extent */
  hold({ low, high }) {
    [this.low, this.high] = [[...low], [...high]];
  }

  /** Undoes the user's zoom and shift. */
  recentre() {
    this.#zoom = 1;
    this.#shift = vector(() => 0);
  }

  /**
   * Widens the box to hold a point.
   * @param {ArrayLike<number>} numbers
   * @param {number} at
   */
  include(numbers, at) {
    for (let axis = 0; axis < 3; axis++) {
      const value = numbers[at + axis];
      if (!(Math.abs(value) < 1e100)) return;
      this.low[axis] = Math.min(this.low[axis], value);
      this.high[axis] = Math.max(this.high[axis], value);
    }
  }

  /**
   * Turns a spatial scene, and shifts a plane one.
   * @param {number} across in pixels
   * @param {number} down
   */
  drag(across, down) {
    if (!this.spatial) {
      if (this.scale === 0) return;
      const shift = this.direction(-across, -down);
      this.#shift = vector((axis) => this.#shift[axis] + shift[axis]);
      this.centre = vector((axis) => this.centre[axis] + shift[axis]);
      return;
    }
    const yaw = (this.#yaw -= across / 150);
    const pitch = (this.#pitch = clamp(this.#pitch + down / 150, -Math.PI / 2, Math.PI / 2));
    const away = [-Math.sin(yaw), Math.cos(yaw)];
    this.right = [Math.cos(yaw), Math.sin(yaw), 0];
    this.up = [away[0] * Math.sin(pitch), away[1] * Math.sin(pitch), Math.cos(pitch)];
    this.near = [-away[0] * Math.cos(pitch), -away[1] * Math.cos(pitch), Math.sin(pitch)];
  }

  /** @param {number} factor */
  magnify(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.05, 200);
  }

  /**
   * Moves towards the view that fits, and says whether it moved.
   * @param {number} seconds since it last did
   */
  glide(seconds) {
    const [x, y, z] = vector((axis) => this.high[axis] - this.low[axis]);
    // A spatial scene is fitted as an upright cylinder, so that turning it keeps its size.
    const across = this.spatial ? Math.max(x, y) * 1.25 : x;
    const up = this.spatial ? z * Math.cos(this.#pitch) + across * Math.abs(Math.sin(this.#pitch)) : y;
    const room = (/** @type {number} */ side) => Math.max(side - 2 * MARGIN, 0.7 * side);
    const scale = Math.min(room(this.width) / across, room(this.height) / up, 1e100) * this.#zoom;
    const centre = vector((axis) => (this.low[axis] + this.high[axis]) / 2 + this.#shift[axis]);
    const distance = Math.hypot(...vector((axis) => centre[axis] - this.centre[axis]));
    if (Math.abs(Math.log(scale / this.scale)) < 5e-4 && distance * scale < 0.2) return false;
    const share = this.scale > 0 ? 1 - Math.exp(-8 * seconds) : 1;
    this.scale = scale ** share * this.scale ** (1 - share);
    this.centre = vector((axis) => this.centre[axis] + (centre[axis] - this.centre[axis]) * share);
    return true;
  }

  /**
   * The pixel of the point that begins at `at`, and how near it is.
   * @param {ArrayLike<number>} numbers
   * @param {number} at
   * @returns {Vector}
   */
  project(numbers, at = 0) {
    const { centre, right, up, near, scale } = this;
    const [x, y, z] = [numbers[at] - centre[0], numbers[at + 1] - centre[1], numbers[at + 2] - centre[2]];
    return [
      this.width / 2 + scale * (x * right[0] + y * right[1] + z * right[2]),
      this.height / 2 - scale * (x * up[0] + y * up[1] + z * up[2]),
      x * near[0] + y * near[1] + z * near[2],
    ];
  }

  /**
   * The move in the scene, parallel to the canvas, that a move in pixels stands for.
   * @param {number} across
   * @param {number} down
   */
  direction(across, down) {
    return vector((axis) => (across * this.right[axis] - down * this.up[axis]) / this.scale);
  }
}
