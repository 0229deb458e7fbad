/** Sends accepted takes one by one, for as long as it takes. */

import { drop, keep } from "./shelf.js";

/** @typedef {import("./shelf.js").Take} Take */

const LONGEST_PAUSE_MS = 15_000;
const SLOWEST_BYTES_PER_MS = 5;

export class Outbox {
  /** @type {Take[]} */
  waiting = [];
  offline = false;
  gone = false;

  /**
   * @param {(take: Take, stored: boolean) => void} settled The server has it, or cannot use it.
   * @param {() => void} changed
   */
  constructor(settled, changed) {
    this.settled = settled;
    this.changed = changed;
  }

  /** @param {Take} take */
  add(take) {
    // The shelf works in order, so this write cannot overtake the later removal.
    keep(take);
    this.waiting.push(take);
    if (this.waiting.length === 1) this.#work();
  }

  async #work() {
    let failures = 0;
    while (this.waiting.length) {
      const [take] = this.waiting;
      const status = await send(take);
      this.offline = ![204, 400, 404, 413].includes(status);
      if (this.offline) {
        this.changed();
        await pause(Math.min(500 * 2 ** failures++, LONGEST_PAUSE_MS));
        continue;
      }
      failures = 0;
      await drop(take.url);
      // The session is gone, as after a withdrawal in another tab; a reload says so.
      if (status === 404) this.gone = true;
      this.waiting.shift();
      this.settled(take, status === 204);
    }
  }
}

/** @param {Take} take @returns {Promise<number>} The status, or 0 without an answer. */
async function send({ url, wav, processing }) {
  const query = new URLSearchParams(processing.map((name) => ["processing", name]));
  const signal = AbortSignal.timeout(Math.round(30_000 + wav.byteLength / SLOWEST_BYTES_PER_MS));
  const response = await fetch(`${url}?${query}`, { method: "PUT", body: wav, signal }).catch(() => null);
  return response?.status ?? 0;
}

/** Ends early when the network returns. @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true });
  });
}
