/** Short-time spectra as Praat draws them: a Gaussian window and 6 dB per octave of pre-emphasis. */

const BIN_HERTZ = 40;

export class Analyser {
  /**
   * @param {number} length Samples in a window: twice its effective length.
   * @param {number} rate @param {number} top The highest frequency wanted.
   */
  constructor(length, rate, top) {
    const size = 2 ** Math.ceil(Math.log2(Math.max(2 * length, rate / BIN_HERTZ)));
    const edge = Math.exp(-12);
    const bell = Float32Array.from(
      { length },
      (_, index) => Math.exp(-48 * ((index + 0.5) / length - 0.5) ** 2) - edge,
    );
    const area = bell.reduce((sum, value) => sum + value);
    this.window = bell.map((value) => (2 * value) / area);
    this.bins = Math.round((top * size) / rate);
    this.emphasis = Float32Array.from(
      { length: this.bins },
      (_, bin) => 6 * Math.log2(((bin + 0.5) * rate) / size / 1000),
    );
    this.real = new Float32Array(size);
    this.imaginary = new Float32Array(size);
    this.cosines = this.real.map((_, index) => Math.cos((2 * Math.PI * index) / size));
    this.sines = this.real.map((_, index) => Math.sin((2 * Math.PI * index) / size));
    this.reversed = new Uint32Array(size);
    for (let index = 1; index < size; index++) {
      this.reversed[index] = (this.reversed[index >> 1] >> 1) | (index & 1 ? size >> 1 : 0);
    }
  }

  /**
   * Decibels per bin, where a full-scale sine at 1 kHz has 0.
   * @param {Float32Array} frame
   */
  decibels(frame) {
    const { real, imaginary } = this;
    real.fill(0);
    imaginary.fill(0);
    for (let index = 0; index < frame.length; index++) {
      real[this.reversed[index]] = frame[index] * this.window[index];
    }
    this.#transform();
    return this.emphasis.map(
      (lift, bin) => lift + 10 * Math.log10(real[bin] ** 2 + imaginary[bin] ** 2 + 1e-20),
    );
  }

  /** A radix-2 Fourier transform of input that is already in bit-reversed order. */
  #transform() {
    const { real, imaginary, cosines, sines } = this;
    const size = real.length;
    for (let half = 1; half < size; half *= 2) {
      for (let step = 0; step < half; step++) {
        const cosine = cosines[(step * size) / (2 * half)];
        const sine = sines[(step * size) / (2 * half)];
        for (let low = step; low < size; low += 2 * half) {
          const high = low + half;
          const x = real[high] * cosine + imaginary[high] * sine;
          const y = imaginary[high] * cosine - real[high] * sine;
          real[high] = real[low] - x;
          imaginary[high] = imaginary[low] - y;
          real[low] += x;
          imaginary[low] += y;
        }
      }
    }
  }
}
