/** A decoded recording, with a pyramid of peaks that gives any stretch's extremes in a few reads. */

const BRANCHING = 4;

export class Sound {
  /** @param {Float32Array} samples @param {number} rate */
  constructor(samples, rate) {
    this.samples = samples;
    this.rate = rate;
    this.duration = samples.length / rate;
    this.levels = [{ block: 1, lows: samples, highs: samples }];
    let top = this.levels[0];
    while (top.lows.length > 1) {
      // The first level is coarser than the rest, to keep the pyramid small beside the samples.
      top = summarise(top, top.block === 1 ? BRANCHING ** 2 : BRANCHING);
      this.levels.push(top);
    }
    this.peak = Math.max(-top.lows[0], top.highs[0], 1e-4);
  }

  /**
   * The lowest and highest sample of each of `count` columns, interleaved.
   * @param {number} start @param {number} secondsPerColumn @param {number} count
   */
  extremes(start, secondsPerColumn, count) {
    const perColumn = secondsPerColumn * this.rate;
    const { block, lows, highs } =
      this.levels.findLast((level) => level.block * 2 <= perColumn) ?? this.levels[0];
    const result = new Float32Array(2 * count);
    for (let column = 0; column < count; column++) {
      const from = (start * this.rate + column * perColumn) / block;
      const last = Math.min(lows.length - 1, Math.floor(from + perColumn / block));
      let low = lows[last];
      let high = highs[last];
      for (let index = Math.floor(from); index < last; index++) {
        if (lows[index] < low) low = lows[index];
        if (highs[index] > high) high = highs[index];
      }
      result[2 * column] = low;
      result[2 * column + 1] = high;
    }
    return result;
  }
}

/** @param {{block: number, lows: Float32Array, highs: Float32Array}} level @param {number} group */
function summarise(level, group) {
  const { length } = level.lows;
  const lows = new Float32Array(Math.ceil(length / group));
  const highs = new Float32Array(lows.length);
  for (let block = 0; block < lows.length; block++) {
    let low = Infinity;
    let high = -Infinity;
    for (let index = block * group; index < Math.min(length, (block + 1) * group); index++) {
      if (level.lows[index] < low) low = level.lows[index];
      if (level.highs[index] > high) high = level.highs[index];
    }
    lows[block] = low;
    highs[block] = high;
  }
  return { block: level.block * group, lows, highs };
}

/**
 * Fetch a recording and decode it at its own rate, so that a sample here is a sample in the file.
 * @param {string} url @param {number} rate
 */
export async function loadSound(url, rate) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The recording could not be fetched (${response.status}).`);
  const context = new OfflineAudioContext(1, 1, rate);
  const buffer = await context.decodeAudioData(await response.arrayBuffer());
  const mono = buffer.getChannelData(0);
  for (let channel = 1; channel < buffer.numberOfChannels; channel++) {
    const other = buffer.getChannelData(channel);
    for (let index = 0; index < mono.length; index++) {
      mono[index] += (other[index] - mono[index]) / (channel + 1);
    }
  }
  return new Sound(mono, rate);
}
