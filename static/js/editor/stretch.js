/** Slowing speech without lowering its pitch, by overlap-add of similar waveforms (WSOLA). */

const HOP_SECONDS = 0.0125;
const SEARCH_SECONDS = 0.007;
/** Similarity is judged at about this sampling rate, which is plenty to line up pitch periods. */
const SEARCH_RATE = 8000;

/** @param {Float32Array} samples @param {number} rate @param {number} speed Below 1. */
export function slowDown(samples, rate, speed) {
  const hop = Math.round(HOP_SECONDS * rate);
  const reach = Math.round(SEARCH_SECONDS * rate);
  const stride = Math.ceil(rate / SEARCH_RATE);
  const margin = 3 * hop + reach;
  const source = new Float32Array(samples.length + 2 * margin);
  source.set(samples, margin);
  const slowed = new Float32Array(Math.round(samples.length / speed));
  let fading = margin;
  for (let out = 0; out < slowed.length; out += hop) {
    const due = margin + Math.round(out * speed);
    const rising = out ? mostAlike(source, fading, due, reach, hop, stride) : due;
    for (let step = 0; step < hop && out + step < slowed.length; step++) {
      const weight = 0.5 - 0.5 * Math.cos((Math.PI * step) / hop);
      slowed[out + step] = source[fading + step] * (1 - weight) + source[rising + step] * weight;
    }
    fading = rising + hop;
  }
  return slowed;
}

/**
 * The position near `around` where the signal best resembles the signal at `model`.
 * @param {Float32Array} source @param {number} model @param {number} around
 * @param {number} reach @param {number} length @param {number} stride
 */
function mostAlike(source, model, around, reach, length, stride) {
  let best = around;
  let least = Infinity;
  for (let candidate = around - reach; candidate <= around + reach; candidate += stride) {
    let distance = 0;
    for (let step = 0; step < length; step += stride) {
      distance += (source[model + step] - source[candidate + step]) ** 2;
    }
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}
