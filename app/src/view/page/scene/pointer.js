// Dragging: a mass to pose or strike it, and the background to turn or move the view.

import { byId, setText } from "../elements.js";
import { short } from "../numbers.js";
import { vector } from "./camera.js";
import { ballRadius } from "./figures.js";

/** @import { Send, Vector } from "../protocol.d.ts" */
/** @import { Brush } from "./index.js" */

/** A struck mass covers the length of the pull this many times in a second of playing. */
const STRENGTH = 3;
/** In pixels: a shorter drag is a click, and does nothing. */
const SHORTEST = 5;

export class Pointer {
  /** @type {Brush | undefined} */
  brush;
  /** @type {{ tool: "pose" | "strike" | "view", tracer: number, grip: Vector, from: number[], to: number[] } | undefined} */
  #drag;
  #strikes = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ send: Send, moved: () => void, struck: () => void }} listeners
   */
  constructor(canvas, { send, moved, struck }) {
    this.send = send;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#begin([event.offsetX, event.offsetY], this.#strikes !== (event.shiftKey || event.button === 2));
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
    byId("pose").onclick = () => this.choose(false);
    byId("strike").onclick = () => this.choose(true);
  }

  /** Whether a mass is held, and time with it. */
  get isHolding() {
    return this.#drag !== undefined && this.#drag.tool !== "view";
  }

  get isPosing() {
    return this.#drag?.tool === "pose";
  }

  /** @param {boolean} strikes */
  choose(strikes = this.#strikes) {
    const { tracers = [], spatial = false } = this.brush?.stage ?? {};
    const massive = tracers.some((tracer) => tracer.massive);
    this.#strikes = strikes && massive;
    byId("tools").hidden = !massive;
    byId("pose").ariaPressed = String(!this.#strikes);
    byId("strike").ariaPressed = String(this.#strikes);
    const touch = this.#strikes
      ? "Drag back from a mass and let go to strike it."
      : massive ? "Drag a mass to pose it; with Shift, drag back to strike it." : "A point that the state moves can be dragged to a new start.";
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
   * @param {boolean} strikes
   */
  #begin(pixel, strikes) {
    if (!this.brush) return;
    const tracer = this.#tracerAt(pixel);
    const { at = 0, massive = false } = this.brush.stage.tracers[tracer] ?? {};
    const { scene } = this.brush.history;
    const tool = tracer < 0 ? "view" : strikes && massive ? "strike" : "pose";
    this.#drag = { tool, tracer, grip: vector((axis) => scene[at + axis]), from: pixel, to: pixel };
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
