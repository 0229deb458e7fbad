/**
 * Taking one annotator's version of a difference into the consensus.
 * @import {Annotation, Item, Rules, Span, Tier} from "../editor/items.js"
 * @typedef {Span & {label: string, grade: string | null, variant: boolean}} Reading
 * @typedef {Span & {tier: string, about: string[], readings: Record<number, Reading>}} Difference
 */
import { moveMarks, movingTogether, parentOf } from "../editor/boundaries.js";
import { INSTANT, coincide, indexAt, splice, startingIn } from "../editor/items.js";

/**
 * The run of the consensus's own intervals that a difference is about: the one whose edges lie
 * nearest to some annotator's. For a point tier, these are intervals of the tier above.
 * @param {Annotation} annotation @param {Rules[]} rules @param {number} tier
 * @param {Difference} difference
 */
export function locate(annotation, rules, tier, difference) {
  const topmost = annotation.tiers.findIndex(({ kind }) => kind === "interval");
  const above = Math.max(parentOf(annotation, rules, tier), topmost);
  const { items } = annotation.tiers[annotation.tiers[tier].kind === "point" ? above : tier];
  const readings = Object.values(difference.readings);
  /** @param {"start" | "end"} edge @param {number} from */
  const nearest = (edge, from) => {
    const miss = (/** @type {number} */ index) =>
      Math.min(...readings.map((reading) => Math.abs(reading[edge] - items[index][edge])));
    let best = from;
    for (let index = from; items[index]?.start < difference.end; index++) {
      if (miss(index) < miss(best)) best = index;
    }
    return best;
  };
  const first = nearest("start", Math.max(0, indexAt(items, difference.start)));
  const last = nearest("end", first);
  return { first, last, start: items[first].start, end: items[last].end };
}

/**
 * @param {Annotation} annotation @param {Rules[]} rules @param {number} tier
 * @param {Difference} difference @param {Reading} reading @param {Tier} theirs
 * @param {number} rate Samples a second.
 */
export function adopt(annotation, rules, tier, difference, reading, theirs, rate) {
  const own = locate(annotation, rules, tier, difference);
  const { kind, items } = annotation.tiers[tier];
  if (kind === "point") {
    const [low, high] = pointsOf(items, own);
    const taken = theirs.items.slice(...pointsOf(theirs.items, reading));
    return splice(annotation, tier, low, high - low, stretched(taken, reading, own));
  }
  const taken = theirs.items
    .slice(...startingIn(theirs.items, reading))
    .filter((item) => item.end < reading.end + INSTANT);
  if (!taken.length || !coincide(taken[0].start, reading.start)) {
    const erased = items.slice(own.first, own.last + 1).map((item) => ({ ...item, label: "" }));
    return splice(annotation, tier, own.first, erased.length, erased);
  }
  // A consensus that began empty has one long pause, which the annotator's segments split.
  if (own.first === own.last && !items[own.first].label && !items[own.first].canonical) {
    if (own.start < reading.start + INSTANT && reading.end < own.end + INSTANT) {
      return splice(annotation, tier, own.first, 1, withinPause(own, taken));
    }
  }
  const span = { start: reading.start, end: taken[taken.length - 1].end };
  const fitted = splice(annotation, tier, own.first, own.last - own.first + 1, [
    { start: own.start, end: own.end, label: "" },
  ]);
  const moved = withEdges(fitted, rules, tier, own.first, span, rate);
  const place = moved.tiers[tier].items[own.first];
  return splice(moved, tier, own.first, 1, stretched(taken, span, place));
}

/** A point on the left edge closes the unit before. @param {Item[]} items @param {Span} unit */
const pointsOf = (items, unit) =>
  startingIn(items, { start: unit.start + 3 * INSTANT, end: unit.end });

/** @param {Span} pause @param {Item[]} items @returns {Item[]} */
function withinPause(pause, items) {
  const before = { start: pause.start, end: items[0].start, label: "" };
  const after = { start: items[items.length - 1].end, end: pause.end, label: "" };
  return [before, ...items, after].filter((item) => item.end > item.start);
}

/**
 * Move an interval's edges to a span, as far as its neighbours allow, with linked tiers following.
 * @param {Annotation} annotation @param {Rules[]} rules @param {number} tier @param {number} index
 * @param {Span} span @param {number} rate
 */
function withEdges(annotation, rules, tier, index, span, rate) {
  /** The start comes twice, because at first the old end may be in its way. */
  const edges = /** @type {const} */ (["start", "end", "start"]);
  return edges.reduce((result, edge) => {
    const from = result.tiers[tier].items[index][edge];
    if (coincide(from, span[edge]) || from === result.start || from === result.end) return result;
    const tiers = movingTogether(result, rules, tier, from);
    return moveMarks(result, rules, tiers, from, span[edge], rate).annotation;
  }, annotation);
}

/** @param {Item[]} items @param {Span} from @param {Span} to */
function stretched(items, from, to) {
  const scale = (to.end - to.start) / (from.end - from.start);
  /** @param {number} time */
  const at = (time) => (coincide(time, from.end) ? to.end : to.start + (time - from.start) * scale);
  return items.map((item) => ({ ...item, start: at(item.start), end: at(item.end) }));
}
