/**
 * The stretch of the recording that is in view, and its mapping to pixels.
 * @import {Span} from "./items.js"
 */
import { clamp, middle } from "./items.js";

const FEWEST_SAMPLES = 16;

export class Viewport {
  start = 0;
  /** In CSS pixels. */
  width = 1;
  /** @type {(() => void)[]} */
  watchers = [];

  /** @param {number} duration @param {number} rate */
  constructor(duration, rate) {
    this.duration = duration;
    this.shortest = Math.min(duration, FEWEST_SAMPLES / rate);
    this.end = duration;
  }

  get length() {
    return this.end - this.start;
  }

  get secondsPerPixel() {
    return this.length / this.width;
  }

  /** @param {number} time */
  xOf(time) {
    return (time - this.start) / this.secondsPerPixel;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.start + x * this.secondsPerPixel;
  }

  /** @param {Span} span */
  show(span) {
    const length = clamp(span.end - span.start, this.shortest, this.duration);
    this.start = clamp(middle(span) - length / 2, 0, this.duration - length);
    this.end = this.start + length;
    for (const watcher of this.watchers) watcher();
  }

  /** @param {number} seconds */
  scroll(seconds) {
    this.show({ start: this.start + seconds, end: this.end + seconds });
  }

  /** Multiply the length in view. @param {number} factor @param {number} anchor Stays in place. */
  zoom(factor, anchor) {
    const length = clamp(this.length * factor, this.shortest, this.duration);
    const start = anchor - ((anchor - this.start) * length) / this.length;
    this.show({ start, end: start + length });
  }

  /** Scroll a span into view, unless it is, or it is too long and shows in part. @param {Span} span */
  reveal(span) {
    const inside = span.start >= this.start && span.end <= this.end;
    const slack = Math.max(0, this.length - (span.end - span.start));
    if (inside || (!slack && span.start < this.end && span.end > this.start)) return;
    const lead = span.end > this.end ? 0.25 : 0.75;
    this.scroll(span.start - slack * lead - this.start);
  }
}
