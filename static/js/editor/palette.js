/**
 * The buttons that type a symbol: the selected tier's label set, and the IPA chart.
 * @import {Editor} from "./editor.js"
 */
import { make, part } from "./page.js";
import { SYMBOL_GROUPS } from "./xsampa.js";

/** Diacritics and length marks add to a label; letters start a new one. */
const MODIFIER = /^[\p{Mn}\p{Lm}\p{Sk}]/u;

/** @param {Editor} editor */
export function buildPalette({ root, field, session }) {
  /** @param {string} title @param {() => void} onclick @param {(Node | string)[]} face */
  const key = (title, onclick, ...face) =>
    // The label field keeps the focus, and with it the caret.
    make("button", { type: "button", title, onclick, onmousedown: () => false }, ...face);

  part(root, "palette", HTMLElement).append(
    ...SYMBOL_GROUPS.map(({ title, symbols }) => {
      const keys = symbols.map(({ shown, ipa, spelling }) => {
        const type = () => field.insert(ipa, MODIFIER.test(ipa));
        return key(`X-SAMPA: ${spelling}`, type, shown, make("small", {}, spelling));
      });
      return make("div", { role: "group", ariaLabel: title }, make("h3", {}, title), ...keys);
    }),
  );

  const choices = part(root, "choices", HTMLElement);
  let shownTier = -1;
  const showLabelSet = () => {
    if (shownTier === session.selection.tier) return;
    shownTier = session.selection.tier;
    const choose = (/** @type {string} */ label) => () => {
      field.finish();
      field.insert(label, false);
      field.finish();
    };
    const { labels } = session.rules[shownTier];
    choices.replaceChildren(...labels.map((label) => key("Set this label", choose(label), label)));
  };
  session.watchers.push(showLabelSet);
  showLabelSet();
}
