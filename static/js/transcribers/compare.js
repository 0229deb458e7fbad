/**
 * The comparison view: the annotators' layers below the editor's own, and a walk through their
 * differences.
 * @import {Annotation} from "../editor/items.js"
 * @import {Difference, Reading} from "./adopt.js"
 * @typedef {{annotator: number, name: string, annotation: Annotation}} Rival
 */
import { editor } from "../editor/main.js";
import { make, part } from "../editor/page.js";
import { request } from "../editor/server.js";
import { adopt, locate } from "./adopt.js";

const bar = part(document, "comparison", HTMLElement);
const place = part(bar, "place", HTMLElement);
const { session } = editor;

/** @type {{layers: Rival[], differences: Difference[], consensus: number | null}} */
const { layers, differences, consensus } = await request(bar.dataset.url ?? "").catch((error) => {
  place.textContent = "The layers could not be loaded. Reload the page.";
  throw error;
});
differences.sort((a, b) => a.start - b.start);

/** @type {Difference | undefined} */
let current;
let stackedTier = -1;

/** @param {string} name */
const tierNumber = (name) => session.annotation.tiers.findIndex((tier) => tier.name === name);

/** @param {Rival} layer @param {string} name */
const tierOf = (layer, name) => layer.annotation.tiers.find((tier) => tier.name === name);

/** The differences of the kinds that are ticked. */
function wanted() {
  const kinds = [...bar.querySelectorAll("input")].filter((box) => box.checked);
  return differences.filter(({ about }) => kinds.some((box) => about.includes(box.value)));
}

/** Show each annotator's version of the selected tier. */
function stack() {
  const { name } = session.tier;
  const flagged = wanted().filter((difference) => difference.tier === name);
  stackedTier = session.selection.tier;
  editor.references = layers.flatMap((layer) => {
    const tier = tierOf(layer, name);
    return tier ? [{ title: layer.name, tier, flagged }] : [];
  });
  editor.timeline.redraw();
}

/** @param {Reading} reading @param {Difference} difference */
function spoken(reading, difference) {
  const times = `${Math.round(reading.start * 1000)}–${Math.round(reading.end * 1000)} ms`;
  const timed = difference.about.includes("boundary");
  const words = [reading.label || "∅", reading.variant && "variant", reading.grade, timed && times];
  return words.filter(Boolean).join(", ");
}

function describe() {
  const all = wanted();
  const difference = current;
  place.textContent = difference
    ? `${all.indexOf(difference) + 1} of ${all.length}, in ${difference.tier}:`
    : `${all.length || "No"} difference${all.length === 1 ? "" : "s"}`;
  const buttons = layers.flatMap((layer, number) => {
    const reading = difference?.readings[layer.annotator];
    if (!difference || !reading) return [];
    const key = consensus && number < 9 ? [" ", make("kbd", {}, `Alt+${number + 1}`)] : [];
    const properties = { className: "small", disabled: !consensus, onclick: () => take(number) };
    const version = make("b", {}, spoken(reading, difference));
    return make("button", properties, `${layer.name}: `, version, ...key);
  });
  part(bar, "readings", HTMLElement).replaceChildren(...buttons);
}

/** @param {Difference | undefined} difference */
function show(difference) {
  current = difference;
  describe();
  if (!difference) return;
  const tier = tierNumber(difference.tier);
  const { start, end } = locate(session.annotation, session.rules, tier, difference);
  const empty = start < difference.start - 1 || end > difference.end + 1;
  const span = empty ? difference : { start, end };
  editor.field.finish();
  session.select({ tier, start: span.start, end: span.end });
  editor.view.reveal(difference);
  editor.field.focus();
}

/** Go on to a neighbouring difference and play it. After the last comes none. @param {1 | -1} by */
function step(by) {
  const all = wanted();
  const from = current ? all.indexOf(current) : by > 0 ? -1 : all.length;
  show(all[from + by]);
  if (current) editor.player?.play(current);
}

/** @param {number} number Of the layer whose version is taken. */
function take(number) {
  const difference = current;
  const layer = layers[number];
  const reading = layer && difference?.readings[layer.annotator];
  const theirs = difference && layer && tierOf(layer, difference.tier);
  if (!reading || !theirs) return;
  editor.field.finish();
  editor.attempt(() => {
    const { annotation, rules, rate } = session;
    const tier = tierNumber(difference.tier);
    session.edit(adopt(annotation, rules, tier, difference, reading, theirs, rate));
    step(1);
  });
}

part(bar, "next", HTMLButtonElement).addEventListener("click", () => step(1));
part(bar, "previous", HTMLButtonElement).addEventListener("click", () => step(-1));
bar.addEventListener("change", () => {
  show(current && wanted().includes(current) ? current : undefined);
  stack();
});
session.watchers.push(() => stackedTier === session.selection.tier || stack());
document.addEventListener("keydown", (event) => {
  const digit = event.altKey && !event.ctrlKey && /^Digit([1-9])$/.exec(event.code);
  if (editor.root.querySelector("dialog[open]")) return;
  if (event.key === "F3") step(event.shiftKey ? -1 : 1);
  else if (digit && consensus) take(Number(digit[1]) - 1);
  else return;
  event.preventDefault();
});

// A link from the confusion matrix names a time.
const linked = Number(location.hash.slice(1));
const around = differences.filter(({ start, end }) => start <= linked && linked < end);
const finest = around.sort((a, b) => a.end - a.start - (b.end - b.start))[0];
show(location.hash ? finest : differences[0]);
if (location.hash && !finest) {
  const tier = session.annotation.tiers.findLastIndex(({ kind }) => kind === "interval");
  session.select({ tier, start: linked, end: linked });
  editor.view.reveal(session.selection);
}
stack();
