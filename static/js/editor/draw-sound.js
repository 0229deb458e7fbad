/**
 * Drawing the time axis, the waveform and the pitch contour, at a cost set by the view's width.
 * @import {Pitch} from "./pitch.js"
 * @import {Sound} from "./sound.js"
 * @import {Theme} from "./theme.js"
 * @import {Viewport} from "./viewport.js"
 * @typedef {{context: CanvasRenderingContext2D, view: Viewport, theme: Theme}} Pen
 * @typedef {{top: number, height: number}} Band
 */
import { clamp } from "./items.js";
import { PITCH_RANGE, PITCH_STEP } from "./pitch.js";

const TICK_PIXELS = 90;
const PITCH_PIXELS = 3;

/** @param {Pen} pen @param {Band} band */
export function drawRuler({ context, view, theme }, { top, height }) {
  const least = TICK_PIXELS * view.secondsPerPixel;
  const power = Math.floor(Math.log10(least));
  const step = 10 ** power * ([1, 2, 5].find((each) => each * 10 ** power >= least) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  context.fillStyle = theme.muted;
  context.font = `11px ${theme.font}`;
  context.textAlign = "left";
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = Math.round(view.xOf(tick * step));
    context.fillRect(x, top + height - 6, 1, 6);
    context.fillText((tick * step).toFixed(digits), x + 3, top + height / 2);
  }
}

/**
 * The loudest part in view fills the band, as in Praat.
 * @param {Pen} pen @param {Band} band @param {Sound} sound
 */
export function drawWaveform({ context, view, theme }, { top, height }, sound) {
  const extremes = sound.extremes(view.start, view.secondsPerPixel, Math.ceil(view.width));
  const peak = extremes.reduce((most, value) => Math.max(most, Math.abs(value)), sound.peak / 50);
  const yOf = (/** @type {number} */ value) => top + (height / 2) * (1 - (0.94 * value) / peak);
  context.fillStyle = theme.line;
  context.fillRect(0, Math.round(yOf(0)), view.width, 1);
  context.fillStyle = context.strokeStyle = theme.text;
  const samplesPerPixel = view.secondsPerPixel * sound.rate;
  if (samplesPerPixel >= 1) {
    for (let x = 0; x < view.width; x++) {
      const high = Math.round(yOf(extremes[2 * x + 1]));
      context.fillRect(x, high, 1, Math.round(yOf(extremes[2 * x])) - high + 1);
    }
    return;
  }
  const last = Math.min(sound.samples.length - 1, Math.ceil(view.end * sound.rate));
  context.lineWidth = 1;
  context.beginPath();
  for (let index = Math.max(0, Math.floor(view.start * sound.rate) - 1); index <= last; index++) {
    // A sample stands in the middle of its period, so a boundary falls between two samples.
    const x = view.xOf((index + 0.5) / sound.rate);
    const y = clamp(yOf(sound.samples[index]), top, top + height);
    context.lineTo(x, y);
    if (samplesPerPixel < 1 / 8) context.fillRect(x - 2, y - 2, 4, 4);
  }
  context.stroke();
}

/**
 * A dot for each frame that there is room for, on a logarithmic scale.
 * @param {Pen} pen @param {Band} band @param {Pitch} pitch
 */
export function drawPitch({ context, view, theme }, { top, height }, pitch) {
  const { floor, ceiling } = PITCH_RANGE;
  const step = PITCH_STEP * Math.ceil((PITCH_PIXELS * view.secondsPerPixel) / PITCH_STEP);
  const dots = [];
  for (let number = Math.floor(view.start / step); number * step < view.end; number++) {
    // A quarter step keeps clear of ties between two frames, however these are placed.
    const frame = pitch.at(number * step + PITCH_STEP / 4);
    if (!frame) continue;
    const rise = clamp(Math.log(frame.hertz / floor) / Math.log(ceiling / floor), 0, 1);
    dots.push([Math.round(view.xOf(frame.time)), Math.round(top + 3 + (height - 6) * (1 - rise))]);
  }
  context.fillStyle = theme.surface;
  for (const [x, y] of dots) context.fillRect(x - 3, y - 3, 6, 6);
  context.fillStyle = theme.accent;
  for (const [x, y] of dots) context.fillRect(x - 2, y - 2, 4, 4);
}
