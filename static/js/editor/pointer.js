/**
 * Selecting and dragging with a mouse, pen or finger.
 * @import {Editor} from "./editor.js"
 * @typedef {{move: (time: number) => void, end: () => void}} Drag
 */
import { moveMarks, movingTogether } from "./boundaries.js";
import { Refusal, indexAt, nearestMark } from "./items.js";
import { cursorAt, spanning } from "./selection.js";

const REACH_PIXELS = { interval: 5, point: 12 };
const SLIP_PIXELS = 3;

/** @param {Editor} editor */
export function followPointer(editor) {
  const { timeline, session, view } = editor;
  const { canvas } = timeline;
  /** @type {{drag: Drag, x: number, moved: boolean} | undefined} */
  let held;

  /** @param {PointerEvent} event */
  const markUnder = (event) => {
    const { time, row } = timeline.locate(event);
    const tier = session.annotation.tiers[row];
    return tier && nearestMark(tier, time, REACH_PIXELS[tier.kind] * view.secondsPerPixel);
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    const { time, row } = timeline.locate(event);
    const mark = markUnder(event);
    timeline.probe(event);
    const drag =
      mark === undefined
        ? dragSelection(editor, row, time, event.shiftKey)
        : dragMark(editor, row, mark, time, event.shiftKey);
    held = { drag, x: event.clientX, moved: false };
    // On a touch screen, focus would raise the keyboard at every tap.
    if (event.pointerType !== "touch") editor.field.focus();
  });
  canvas.addEventListener("mousedown", (event) => event.preventDefault());
  canvas.addEventListener("pointermove", (event) => {
    if (!held) return void canvas.classList.toggle("on-mark", markUnder(event) !== undefined);
    held.moved ||= Math.abs(event.clientX - held.x) >= SLIP_PIXELS;
    if (held.moved) held.drag.move(timeline.locate(event).time);
  });
  canvas.addEventListener("pointerup", () => editor.attempt(() => held?.drag.end()));
  canvas.addEventListener("lostpointercapture", () => {
    held = editor.preview = undefined;
    timeline.redraw();
  });
  canvas.addEventListener("dblclick", () => editor.player?.play(session.selection));
}

/**
 * A click on a tier selects its interval, one on the sound sets the cursor, and a drag selects time.
 * @param {Editor} editor @param {number} row @param {number} time @param {boolean} extend
 * @returns {Drag}
 */
function dragSelection(editor, row, time, extend) {
  const { session } = editor;
  const { start, end } = session.selection;
  const tier = session.annotation.tiers[row] ? row : session.selection.tier;
  const clicked = editor.rows[row]?.tier;
  const item =
    clicked?.kind === "interval" ? clicked.items[indexAt(clicked.items, time)] : undefined;
  const reach = SLIP_PIXELS * editor.view.secondsPerPixel;
  const marks = session.annotation.tiers.map((each) => nearestMark(each, time, reach));
  const here = marks.find((mark) => mark !== undefined) ?? session.onSample(time);
  const target = spanning(tier, item ?? { start: here, end: here });
  const extended = { tier, start: Math.min(start, target.start), end: Math.max(end, target.end) };
  session.select(extend ? extended : target);
  return {
    move(to) {
      const there = session.onSample(to);
      session.select({ tier, start: Math.min(here, there), end: Math.max(here, there) });
    },
    end() {},
  };
}

/**
 * While a boundary is held the session stays as it is, so that the whole drag is one edit.
 * @param {Editor} editor @param {number} tier @param {number} mark @param {number} grabbed
 * @param {boolean} everywhere
 * @returns {Drag}
 */
function dragMark(editor, tier, mark, grabbed, everywhere) {
  const { session } = editor;
  const { annotation, rules, rate } = session;
  const tiers = movingTogether(annotation, rules, tier, mark, everywhere);
  session.select(cursorAt(tier, mark));
  return {
    move(to) {
      const moved = moveMarks(annotation, rules, tiers, mark, mark + to - grabbed, rate);
      editor.preview = { annotation: moved.annotation, selection: cursorAt(tier, moved.time) };
      editor.timeline.redraw();
    },
    end() {
      if (!editor.preview) return;
      if (session.annotation !== annotation) throw new Refusal("The tiers changed. Drag again.");
      session.edit(editor.preview.annotation, editor.preview.selection);
    },
  };
}
