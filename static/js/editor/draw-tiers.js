/**
 * Drawing one tier. Items too narrow to tell apart are skipped by search, never visited one by one.
 * @import {Band, Pen} from "./draw-sound.js"
 * @import {Item, Span, Tier} from "./items.js"
 */
import { clamp, departure, indexAt } from "./items.js";

const NARROWEST_ITEM = 6;
const NARROWEST_LABEL = 8;
const POINT_LABEL_ROOM = 30;
/** A grade has a shape as well as a colour. */
export const GRADE_SIGNS = { good: "✓", medium: "~", bad: "✗" };

/**
 * Visit the items in view, at most one for every few pixels.
 * @template {Span} T
 * @param {Pen} pen @param {T[]} items @param {(item: T, index: number) => void} visit
 */
function eachInView({ view }, items, visit) {
  const least = NARROWEST_ITEM * view.secondsPerPixel;
  let index = Math.max(0, indexAt(items, view.start));
  while (index < items.length && items[index].start <= view.end) {
    visit(items[index], index);
    const clear = items[index].start + least;
    index = items[index + 1]?.start < clear ? indexAt(items, clear) + 1 : index + 1;
  }
}

/** A span's edges in whole pixels, cut to the view. @param {Pen} pen @param {Span} span */
export function edges({ view }, span) {
  return [span.start, span.end].map((time) =>
    Math.round(clamp(view.xOf(time), -2, view.width + 2)),
  );
}

/**
 * Tint spans, which must be in order of time.
 * @param {Pen} pen @param {Band} band @param {Span[]} spans @param {string} colour
 */
export function shade(pen, { top, height }, spans, colour) {
  const { context } = pen;
  context.fillStyle = colour;
  context.globalAlpha = 0.18;
  eachInView(pen, spans, (span) => {
    const [left, right] = edges(pen, span);
    if (left === right) context.fillRect(left - 8, top, 16, height);
    else context.fillRect(left, top, right - left, height);
  });
  context.globalAlpha = 1;
}

/** @param {Pen} pen @param {Band} band @param {Tier} tier */
export function drawTier(pen, band, { kind, items }) {
  const { context, view, theme } = pen;
  /** @type {Cell[]} */
  const cells = [];
  let labelled = -Infinity;
  eachInView(pen, items, (item) => {
    const [left, right] = edges(pen, item);
    context.fillStyle = theme.muted;
    if (kind === "interval") {
      if (item.start > 0) context.fillRect(left, band.top, 1, band.height);
      if (right - left >= NARROWEST_LABEL) cells.push({ item, left, right });
      // A dash tells a segment that is too narrow for its label from a pause.
      else if (item.label) context.fillRect(left, band.top + band.height / 2, NARROWEST_ITEM, 1);
      if (item.grade) drawGradeBar(pen, band, item.grade, left, Math.max(right, left + 3));
      return;
    }
    if (item.start < view.start) return;
    if (!departure(item)) context.fillRect(left, band.top, 1, 8);
    context.fillRect(left, band.top + band.height - 8, 1, 8);
    if (left - labelled < POINT_LABEL_ROOM / 2) return;
    labelled = left;
    const centre = clamp(left, POINT_LABEL_ROOM / 2, view.width - POINT_LABEL_ROOM / 2);
    const cell = { item, left: centre - POINT_LABEL_ROOM, right: centre + POINT_LABEL_ROOM };
    cells.push(cell);
    if (item.grade) drawGradeBar(pen, band, item.grade, left - 12, left + 12);
  });
  // Changing the font is slow, so each size is set once.
  context.textAlign = "center";
  context.font = `16px ${theme.font}`;
  for (const cell of cells) drawLabel(pen, band, cell);
  context.font = `12px ${theme.font}`;
  for (const cell of cells) drawRemarks(pen, band, cell);
}

/** @typedef {{item: Item, left: number, right: number}} Cell */

/**
 * @param {Pen} pen @param {Band} band @param {keyof typeof GRADE_SIGNS} grade
 * @param {number} left @param {number} right
 */
function drawGradeBar({ context, theme }, { top, height }, grade, left, right) {
  context.fillStyle = theme[grade];
  context.fillRect(left + 1, top + height - 3, right - left - 1, 3);
}

/**
 * Write in the middle of a cell, squeezed a little or cut short where the text is too wide.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {Cell} cell @param {number} y
 */
function write(context, text, { left, right }, y) {
  const room = right - left - 1;
  const fitting = Math.max(3, Math.floor(room / 5.5));
  const shown = text.length > fitting ? `${text.slice(0, fitting - 1)}…` : text;
  context.fillText(shown, (left + right) / 2, y, room);
}

/** @param {Pen} pen @param {Band} band @param {Cell} cell */
function drawLabel({ context, theme }, { top, height }, cell) {
  const change = departure(cell.item);
  const text = cell.item.label || (change ? "∅" : "");
  context.fillStyle = change ? theme.accent : theme.text;
  if (text) write(context, text, cell, top + height / 2);
}

/**
 * The canonical form above a changed label, the grade below it, and a corner for a note.
 * @param {Pen} pen @param {Band} band @param {Cell} cell
 */
function drawRemarks({ context, theme }, { top, height }, cell) {
  const { item, left, right } = cell;
  const change = departure(item);
  context.fillStyle = theme.muted;
  if (change) {
    const sign = change === "variant" ? "≈" : "";
    write(context, change === "insertion" ? "+" : sign + (item.canonical ?? ""), cell, top + 8);
  }
  if (item.grade) {
    context.fillStyle = theme[item.grade];
    write(context, GRADE_SIGNS[item.grade], cell, top + height - 9);
  }
  if (item.note) {
    const corner = item.start === item.end ? (left + right) / 2 + 14 : right;
    context.fillStyle = theme.accent;
    context.beginPath();
    context.moveTo(corner - 9, top);
    context.lineTo(corner, top);
    context.lineTo(corner, top + 9);
    context.fill();
  }
}
