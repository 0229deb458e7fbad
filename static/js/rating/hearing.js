/** What a rater has heard of one trial. It survives a reload, so a limit on plays does too. */

import { stored } from "./outbox.js";

const PREFIX = "earpanel.heard.";

export class Hearing {
  plays = 0;
  heardToEnd = false;
  playing = false;
  /** @type {AudioBuffer | null} */
  clip = null;
  broken = false;
  /** @type {number | null} */
  #firstPlay = null;

  /** @param {string} key @param {import("./run.js").Rules} rules */
  constructor(key, rules) {
    this.key = key;
    this.rules = rules;
    this.#recall();
  }

  /** A rater who was cut off before the end may always listen again. */
  get spent() {
    return this.heardToEnd && this.plays >= (this.rules.maxPlays ?? Infinity);
  }

  get mayAnswer() {
    return this.rules.hearToEnd ? this.heardToEnd : this.plays > 0;
  }

  get responseMs() {
    return this.#firstPlay === null ? null : Math.round(performance.now() - this.#firstPlay);
  }

  /** Counts a play, if one is allowed now. */
  start() {
    this.#recall(); // another tab may have played it
    if (this.playing || this.spent) return false;
    this.#firstPlay ??= performance.now();
    this.plays += 1;
    this.playing = true;
    this.#keep();
    return true;
  }

  /** @param {boolean} toEnd */
  stop(toEnd) {
    this.playing = false;
    this.heardToEnd ||= toEnd;
    if (toEnd) this.#keep();
  }

  forget() {
    stored((storage) => storage.removeItem(PREFIX + this.key));
  }

  #keep() {
    const { plays, heardToEnd } = this;
    stored((storage) => storage.setItem(PREFIX + this.key, JSON.stringify({ plays, heardToEnd })));
  }

  #recall() {
    Object.assign(this, JSON.parse(stored((storage) => storage.getItem(PREFIX + this.key)) ?? "{}"));
  }
}
