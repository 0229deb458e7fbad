/**
 * Turns windows of samples into one tile of the spectrogram, off the page's thread.
 * @typedef {{frames: Float32Array, length: number, rate: number, top: number, loudest: number,
 *   dark: boolean}} TileOrder
 */
import { Analyser } from "./spectrum.js";

const RANGE_DECIBELS = 70;

self.onmessage = async (/** @type {MessageEvent<TileOrder>} */ { data }) => {
  const { frames, length, rate, top, loudest, dark } = data;
  const analyser = new Analyser(length, rate, top);
  const image = new ImageData(frames.length / length, analyser.bins);
  for (let column = 0; column < image.width; column++) {
    const levels = analyser.decibels(frames.subarray(column * length, (column + 1) * length));
    for (let bin = 0; bin < levels.length; bin++) {
      const quiet = Math.min(1, Math.max(0, (loudest - levels[bin]) / RANGE_DECIBELS));
      const at = 4 * ((image.height - 1 - bin) * image.width + column);
      image.data.fill(dark ? 16 + 239 * (1 - quiet) ** 2 : 255 * quiet, at, at + 3);
      image.data[at + 3] = 255;
    }
  }
  const tile = await createImageBitmap(image);
  self.postMessage(tile, { transfer: [tile] });
};
