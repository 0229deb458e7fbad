/**
 * The spectrogram, as tiles that a worker computes only once they come into view.
 *
 * At zoom level n a column stands for 2^n ms. Until a tile arrives, a coarser one stands in for it.
 * @import {Sound} from "./sound.js"
 * @import {TileOrder} from "./spectrogram-worker.js"
 * @import {Viewport} from "./viewport.js"
 * @typedef {{top: number, window: number, dark: boolean}} Settings Hertz, and effective seconds.
 * @typedef {{level: number, index: number}} Place
 */

const COLUMNS = 256;
const FINEST_LEVEL = -1;
const STAND_IN_LEVELS = 5;
const TILES_KEPT = 200;
/** The strongest band of speech lies about this far below the waveform's peak. */
const HEADROOM_DECIBELS = 4;

/** @param {number} level */
const tileSeconds = (level) => (COLUMNS * 2 ** level) / 1000;
/** @param {Place} place */
const keyOf = ({ level, index }) => `${level}/${index}`;

export class Spectrogram {
  /** Least recently drawn first. @type {Map<string, ImageBitmap>} */
  #tiles = new Map();
  /** @type {Place | undefined} */
  #ordered;
  #worker = new Worker(new URL("./spectrogram-worker.js", import.meta.url), { type: "module" });
  /** How many tiles in view were not ready at the last drawing. */
  missing = 0;

  /** @param {Sound} sound @param {Settings} settings @param {() => void} onTile */
  constructor(sound, settings, onTile) {
    this.sound = sound;
    this.settings = { ...settings, top: Math.min(settings.top, sound.rate / 2) };
    this.#worker.onmessage = ({ data }) => {
      if (this.#ordered) this.#tiles.set(keyOf(this.#ordered), data);
      this.#ordered = undefined;
      if (this.#tiles.size > TILES_KEPT) {
        const [[oldest, tile]] = this.#tiles;
        tile.close();
        this.#tiles.delete(oldest);
      }
      onTile();
    };
  }

  close() {
    this.#worker.terminate();
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {Viewport} view
   * @param {number} top @param {number} height
   */
  draw(context, view, top, height) {
    const level = Math.max(FINEST_LEVEL, Math.round(Math.log2(view.secondsPerPixel * 1000)));
    const seconds = tileSeconds(level);
    this.missing = 0;
    for (let index = Math.floor(view.start / seconds); index * seconds < view.end; index++) {
      const found = this.#best({ level, index });
      if (found?.level !== level) {
        this.missing++;
        this.#order({ level, index });
      }
      if (!found) continue;
      const left = Math.max(0, Math.round(view.xOf(index * seconds)));
      const right = Math.min(view.width, Math.round(view.xOf((index + 1) * seconds)));
      const [from, to] = [left, right].map(
        (x) => (view.timeAt(x) / tileSeconds(found.level) - found.index) * COLUMNS,
      );
      const { tile } = found;
      context.drawImage(tile, from, 0, to - from, tile.height, left, top, right - left, height);
    }
  }

  /** The tile for a place, or else a coarser one that covers it. @param {Place} place */
  #best(place) {
    for (let up = 0; up <= STAND_IN_LEVELS; up++) {
      const wider = { level: place.level + up, index: place.index >> up };
      const tile = this.#tiles.get(keyOf(wider));
      if (!tile) continue;
      this.#tiles.delete(keyOf(wider));
      this.#tiles.set(keyOf(wider), tile);
      return { ...wider, tile };
    }
    return undefined;
  }

  /** One order at a time, so that no work queues up for places scrolled past. @param {Place} place */
  #order(place) {
    if (this.#ordered) return;
    this.#ordered = place;
    const { samples, rate, peak } = this.sound;
    const { top, dark } = this.settings;
    const length = Math.round(2 * this.settings.window * rate);
    const frames = new Float32Array(COLUMNS * length);
    for (let column = 0; column < COLUMNS; column++) {
      const centre = (place.index + (column + 0.5) / COLUMNS) * tileSeconds(place.level);
      const first = Math.round(centre * rate - length / 2);
      const early = Math.max(0, -first);
      frames.set(samples.subarray(first + early, first + length), column * length + early);
    }
    const loudest = 20 * Math.log10(peak) - HEADROOM_DECIBELS;
    /** @type {TileOrder} */
    const order = { frames, length, rate, top, loudest, dark };
    this.#worker.postMessage(order, [frames.buffer]);
  }
}
