/**
 * The difference between two annotations, which is what gets saved.
 * @import {Annotation, Item} from "./items.js"
 * @typedef {{tier: string, at: number, remove: number, insert: Item[]}} Change
 */

/** @param {Item} a @param {Item} b */
function equal(a, b) {
  return (
    a === b ||
    (a.start === b.start &&
      a.end === b.end &&
      a.label === b.label &&
      a.grade === b.grade &&
      a.canonical === b.canonical &&
      !a.variant === !b.variant &&
      (a.note ?? "") === (b.note ?? ""))
  );
}

/**
 * For each tier that differs, the one run of items to replace. Both have the same tiers.
 * @param {Annotation} before @param {Annotation} after
 * @returns {Change[]}
 */
export function changesBetween(before, after) {
  return after.tiers.flatMap(({ name, items }, position) => {
    const old = before.tiers[position].items;
    if (old === items) return [];
    const shorter = Math.min(old.length, items.length);
    let head = 0;
    while (head < shorter && equal(old[head], items[head])) head++;
    let tail = 0;
    while (
      head + tail < shorter &&
      equal(old[old.length - 1 - tail], items[items.length - 1 - tail])
    ) {
      tail++;
    }
    const remove = old.length - head - tail;
    const insert = items.slice(head, items.length - tail);
    return remove || insert.length ? [{ tier: name, at: head, remove, insert }] : [];
  });
}
