// Dragging: a mass to pose, turn or strike it, and the background to turn or move the view.

import { byId, setText } from "../elements.js";
import { short } from "../numbers.js";
import { vector } from "./camera.js";
import { ballRadius } from "./figures.js";
import { cross } from "./solids.js";

/** @import { Send, Vector } from "../protocol.d.ts" */
/** @import { Brush } from "./index.js" */

/** A struck mass covers the length of the pull this many times in a second of playing. */
const STRENGTH = 3;
/** In pixels: a shorter drag is a click, and does nothing. */
const SHORTEST = 5;
/** A body turns by a radian in a drag of this many pixels. */
const PIXELS_PER_RADIAN = 100;

/** @typedef {"pose" | "turn" | "strike"} Tool */
/** @type {Tool[]} */
const TOOLS = ["pose", "turn", "strike"];

/**
 * A rotation matrix by rows, turned further: each column v becomes v + sin θ n × v + (1 − cos θ) n × (n × v).
 * @param {number[]} rows
 * @param {Vector} turn the vector θ n
 */
function turned(rows, turn) {
  const angle = Math.hypot(...turn);
  const axis = vector((i) => turn[i] / (angle || 1));
  return rows.map((entry, place) => {
    const across = cross(axis, vector((row) => rows[3 * row + (place % 3)]));
    const row = Math.floor(place / 3);
    return entry + Math.sin(angle) * across[row] + (1 - Math.cos(angle)) * cross(axis, across)[row];
  });
}

export class Pointer {
  /** @type {Brush | undefined} */
  brush;
  /** @type {{ tool: Tool | "view", tracer: number, grip: number[], from: number[], to: number[] } | undefined} */
  #drag;
  /** @type {Tool} */
  #tool = "pose";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ send: Send, moved: () => void, struck: () => void }} listeners
   */
  constructor(canvas, { send, moved, struck }) {
    this.send = send;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      const other = this.#tool === "strike" ? "pose" : "strike";
      this.#begin([event.offsetX, event.offsetY], event.shiftKey || event.button === 2 ? other : this.#tool);
    };
    canvas.onpointermove = ({ offsetX, offsetY }) => {
      if (!this.#drag) return void (canvas.style.cursor = this.#tracerAt([offsetX, offsetY]) < 0 ? "" : "grab");
      this.#move([offsetX, offsetY]);
      moved();
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type }) => {
      const velocity = type === "pointerup" && this.#blow();
      if (velocity && this.#drag) {
        send({ do: "strike", tracer: this.#drag.tracer, velocity });
        struck();
      }
      this.#drag = undefined;
      moved();
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      // In a narrow window the wheel has the page to scroll.
      if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
      event.preventDefault();
      this.brush?.camera.magnify(event.deltaY < 0 ? 1.12 : 1 / 1.12);
    }, { passive: false });
    for (const tool of TOOLS) byId(tool).onclick = () => this.choose(tool);
  }

  /** Whether a mass is held, and time with it. */
  get isHolding() {
    return this.#drag !== undefined && this.#drag.tool !== "view";
  }

  get isPosing() {
    return this.#drag?.tool === "pose" || this.#drag?.tool === "turn";
  }

  /** @param {Tool} tool */
  choose(tool = this.#tool) {
    const { tracers = [], spatial = false } = this.brush?.stage ?? {};
    const massive = tracers.some((tracer) => tracer.massive);
    const offered = { pose: true, strike: massive, turn: spatial && tracers.some(({ rotation }) => rotation !== null) };
    this.#tool = offered[tool] ? tool : "pose";
    byId("tools").hidden = !massive;
    for (const each of TOOLS) Object.assign(byId(each), { ariaPressed: String(each === this.#tool), hidden: !offered[each] });
    const touch = {
      strike: "Drag back from a mass and let go to strike it.",
      turn: "Drag across a body to turn it.",
      pose: massive ? "Drag a mass to pose it; with Shift, drag back to strike it." : "A point that the state moves can be dragged to a new start.",
    }[this.#tool];
    setText(byId("hint"), `${tracers.length ? touch : ""} ${spatial ? "Drag elsewhere to turn the view." : ""}`);
  }

  /** The nearest tracer within reach of a pixel, or −1. @param {number[]} pixel */
  #tracerAt([x, y]) {
    const { brush } = this;
    if (!brush) return -1;
    const gaps = brush.stage.tracers.map(({ at }, index) => {
      const ball = brush.camera.project(brush.history.scene, at);
      return Math.hypot(ball[0] - x, ball[1] - y) - ballRadius(brush, index);
    });
    const least = Math.min(...gaps);
    return least < 16 ? gaps.indexOf(least) : -1;
  }

  /**
   * @param {number[]} pixel
   * @param {Tool} wanted
   */
  #begin(pixel, wanted) {
    if (!this.brush) return;
    const tracer = this.#tracerAt(pixel);
    const { at = 0, massive = false, rotation = null } = this.brush.stage.tracers[tracer] ?? {};
    const { scene } = this.brush.history;
    const tool = tracer < 0 ? "view" : { pose: true, strike: massive, turn: rotation !== null }[wanted] ? wanted : "pose";
    const grip = tool === "turn" && rotation !== null ? scene.slice(rotation, rotation + 9) : scene.slice(at, at + 3);
    this.#drag = { tool, tracer, grip: [...grip], from: pixel, to: pixel };
  }

  /** @param {number[]} pixel */
  #move(pixel) {
    const [drag, camera] = [this.#drag, this.brush?.camera];
    if (!drag || !camera) return;
    if (drag.tool === "view") camera.drag(pixel[0] - drag.to[0], pixel[1] - drag.to[1]);
    const [across, down] = [pixel[0] - drag.from[0], pixel[1] - drag.from[1]];
    if (drag.to === drag.from && drag.tool !== "view" && Math.hypot(across, down) < SHORTEST) return;
    drag.to = pixel;
    const shift = camera.direction(across, down);
    if (drag.tool === "pose") this.send({ do: "pose", tracer: drag.tracer, target: vector((axis) => drag.grip[axis] + shift[axis]) });
    // The body rolls under the pointer, as a trackball does.
    const turn = cross(camera.near, shift.map((part) => (part * camera.scale) / PIXELS_PER_RADIAN));
    if (drag.tool === "turn") this.send({ do: "turn", tracer: drag.tracer, rotation: turned(drag.grip, turn) });
  }

  /** While aiming: the pixel of the mass, and the way from the pointer to it. */
  #aim() {
    if (this.#drag?.tool !== "strike" || !this.brush || this.#drag.to === this.#drag.from) return undefined;
    const { camera, history, stage } = this.brush;
    const [x, y] = camera.project(history.scene, stage.tracers[this.#drag.tracer].at);
    const [across, down] = [x - this.#drag.to[0], y - this.#drag.to[1]];
    const radius = ballRadius(this.brush, this.#drag.tracer);
    return Math.hypot(across, down) > radius ? { x, y, across, down, radius } : undefined;
  }

  #blow() {
    const aim = this.#aim();
    if (!aim || !this.brush) return undefined;
    const strength = STRENGTH / this.brush.history.model.pace;
    return this.brush.camera.direction(aim.across * strength, aim.down * strength);
  }

  /** The pull behind the mass, and the line that it will set out on. @param {Brush} brush */
  drawAim({ context, colors }) {
    const [aim, blow] = [this.#aim(), this.#blow()];
    if (!aim || !blow) return;
    const length = Math.hypot(aim.across, aim.down);
    /** @type {(from: number, to: number, width: number, dashes: number[]) => void} */
    const line = (from, to, width, dashes) => {
      context.lineWidth = width;
      context.setLineDash(dashes);
      context.beginPath();
      for (const reach of [from, to]) context.lineTo(aim.x + (aim.across * reach) / length, aim.y + (aim.down * reach) / length);
      context.stroke();
    };
    Object.assign(context, { strokeStyle: colors.ink, fillStyle: colors.ink, lineCap: "round", textAlign: "center" });
    line(aim.radius + 4, aim.radius + 4 * length, 1.2, [2, 7]);
    context.strokeStyle = colors.accent;
    line(-aim.radius - 4, -length, 4, []);
    context.fillText(short(Math.hypot(...blow), 2), aim.x - aim.across, aim.y - aim.down - 14);
  }
}
