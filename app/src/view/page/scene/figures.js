// The model's own figures: floors, rods, springs, lines, circles, solids and masses.

import { clamp } from "../numbers.js";
import { SCALES, css, mix } from "./colors.js";
import { drawSolid, paintInDepth, segmentBounds, solidBounds } from "./solids.js";
import { level } from "./trails.js";

/** @import { Piece, Vector } from "../protocol.d.ts" */
/** @import { Brush } from "./index.js" */

/** What stays behind the trails. @param {Brush} brush */
export function drawScenery(brush) {
  const { context, camera, history: { scene }, stage } = brush;
  for (const { corners, color } of stage.floors) {
    context.beginPath();
    corners.map((at) => camera.project(scene, at)).forEach(([x, y]) => context.lineTo(x, y));
    const isGrey = !color || Math.max(...color) - Math.min(...color) < 16;
    context.fillStyle = css(color ?? [128, 128, 128], isGrey ? 0.08 : 0.36);
    context.fill();
  }
  stage.pieces.filter((piece) => !isLink(piece) && !stage.meshes[piece.shape]).forEach((piece) => drawPiece(brush, piece));
  if (camera.spatial) stage.tracers.forEach((_, index) => stage.tracers[index].solid === null && drawShadow(brush, index));
}

/** What moves in front of them, from the farthest to the nearest. @param {Brush} brush */
export function drawMechanism(brush) {
  const { camera, history: { scene }, stage } = brush;
  const solids = stage.pieces.filter(({ shape }) => stage.meshes[shape]).map((piece) => ({
    bounds: solidBounds(scene, piece.at),
    draw: () => drawSolid(brush, piece),
  }));
  const links = stage.pieces.filter(isLink).map((piece) => {
    // Among balls alone, a rod counts as its farther end, so that it passes behind those that it joins.
    const ends = [piece.at, piece.at + 3].sort((a, b) => camera.project(scene, a)[2] - camera.project(scene, b)[2]);
    return { bounds: segmentBounds(scene, ends[0], ends[solids.length > 0 ? 1 : 0]), draw: () => drawPiece(brush, piece) };
  });
  const balls = stage.tracers.flatMap(({ at, solid }, index) =>
    solid === null ? [{ bounds: segmentBounds(scene, at, at), draw: () => drawBall(brush, index) }] : []);
  paintInDepth([...balls, ...links, ...solids], camera, solids.length > 0);
}

/**
 * In pixels. A mass with no circle of its own is as large as a ball of its weight would be.
 * @param {Brush} brush
 * @param {number} index
 */
export function ballRadius({ camera, history: { scene }, stage, look, heaviest }, index) {
  const { at, radius, massive, solid } = stage.tracers[index];
  if (solid !== null) return solidBounds(scene, solid).half.toSorted((a, b) => a - b)[1] * camera.scale || 2;
  if (radius !== null) return Math.max(2, Math.abs(scene[radius]) * camera.scale) || 2;
  const share = massive ? Math.max(0.45, Math.cbrt(scene[at + 3] / heaviest)) || 1 : 0.6;
  return look.massRadius * share * crowding(stage.tracers.length);
}

/** How much smaller things are drawn among so many masses. @param {number} count */
function crowding(count) {
  return clamp((5 / count) ** 0.62, 0.08, 1);
}

/** @param {Piece} piece */
function isLink({ shape }) {
  return shape === "rod" || shape === "spring";
}

/**
 * @param {Brush} brush
 * @param {Piece} piece
 */
function drawPiece({ context, camera, history: { scene }, stage, look, isDark, colors }, piece) {
  const from = camera.project(scene, piece.at);
  const usual = isLink(piece) ? look.rodColor || (isDark ? "#aab6c6" : "#4a5461") : colors.muted;
  const color = piece.color ? css(piece.color) : usual;
  const width = isLink(piece) ? look.rodWidth * Math.max(0.45, crowding(stage.tracers.length)) : 1.6;
  if (width === 0) return;
  Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: width, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  if (piece.shape === "circle") {
    context.arc(from[0], from[1], Math.abs(scene[piece.at + 3]) * camera.scale, 0, 2 * Math.PI);
    context.globalAlpha = 0.22;
    context.fill();
    context.globalAlpha = 1;
    return context.stroke();
  }
  const to = camera.project(scene, piece.at + 3);
  if (piece.shape === "spring") context.lineWidth = 0.7 * width;
  for (const [x, y] of piece.shape === "spring" ? coil(from, to) : [from, to]) context.lineTo(x, y);
  context.stroke();
  if (!isLink(piece) || stage.tracers.length > 20) return;
  for (const [x, y] of [from, to]) {
    context.beginPath();
    context.arc(x, y, 1.3 * width, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * A helix seen from the side, with a straight lead at each end.
 * @param {Vector} from
 * @param {Vector} to
 */
function coil(from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const size = 11 / (Math.hypot(dx, dy) || 1);
  const turns = Array.from({ length: 169 }, (_, step) => {
    const [along, aside] = [0.1 + (0.76 * step) / 168, size * Math.sin((step * Math.PI) / 6)];
    return [from[0] + along * dx - aside * dy, from[1] + along * dy + aside * dx];
  });
  return [from, ...turns, to];
}

/**
 * @param {Brush} brush
 * @param {number} index
 */
function drawBall(brush, index) {
  const { context, camera, history, stage, look } = brush;
  const { at, color: own, rotation } = stage.tracers[index];
  const [x, y] = camera.project(history.scene, at);
  if (!Number.isFinite(x + y)) return;
  const radius = ballRadius(brush, index);
  const isShared = Boolean(SCALES[look.scale]?.stops);
  const color = isShared ? brush.shades[index][level(brush, index, history.offset(history.length - 1))] : own;
  if (radius > 3) {
    const shine = context.createRadialGradient(x - 0.35 * radius, y - 0.4 * radius, 0, x, y, 1.1 * radius);
    shine.addColorStop(0, css(mix(color, [255, 255, 255], 0.6)));
    shine.addColorStop(0.5, css(color));
    shine.addColorStop(1, css(mix(color, [0, 0, 20], 0.35)));
    context.fillStyle = shine;
  } else {
    context.fillStyle = css(color);
  }
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  if (radius <= 3) return;
  Object.assign(context, { lineWidth: isShared ? 2 : 1, strokeStyle: css(isShared ? own : mix(own, [0, 0, 20], 0.4)) });
  if (rotation !== null) {
    // A spoke along the body's own x axis shows how it turns.
    const axis = [0, 3, 6].map((row, part) => history.scene[at + part] + (history.scene[rotation + row] * radius) / camera.scale);
    const [endX, endY] = camera.project(axis);
    context.moveTo(x, y);
    context.lineTo(endX, endY);
  }
  context.stroke();
}

/**
 * A spot on the floor and a thread down to it, by which the eye judges depth.
 * @param {Brush} brush
 * @param {number} index
 */
function drawShadow(brush, index) {
  const { context, camera, history: { scene }, stage, colors } = brush;
  const { at } = stage.tracers[index];
  const [ball, spot] = [camera.project(scene, at), camera.project([scene[at], scene[at + 1], camera.low[2]])];
  const radius = ballRadius(brush, index);
  Object.assign(context, { globalAlpha: 0.3, lineWidth: 1, strokeStyle: colors.muted, fillStyle: colors.muted });
  context.beginPath();
  context.ellipse(spot[0], spot[1], radius, radius * Math.abs(camera.near[2]), 0, 0, 2 * Math.PI);
  context.fill();
  context.beginPath();
  context.moveTo(ball[0], ball[1]);
  context.lineTo(spot[0], spot[1]);
  context.stroke();
  context.globalAlpha = 1;
}
