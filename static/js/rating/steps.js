/** The pages before and after the trials: sounds that must be played before going on. */

import { sendLeftovers } from "./outbox.js";
import { Player } from "./player.js";

const buttons = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-sound]"));
const player = buttons.length ? new Player() : null;

/** @param {string} id @param {boolean} shown */
const show = (id, shown) => document.getElementById(id)?.toggleAttribute("hidden", !shown);

/** @param {Player} player @param {HTMLElement} button */
async function play(player, button) {
  button.setAttribute("aria-disabled", "true");
  show("sound-error", false);
  show("play-first", false);
  try {
    const [clip] = await Promise.all([player.load(button.dataset.sound ?? ""), player.unlock()]);
    document.getElementById(button.dataset.unlocks ?? "")?.removeAttribute("disabled");
    await player.play(clip);
  } catch {
    show("sound-error", true);
  }
  button.removeAttribute("aria-disabled");
}

for (const button of buttons) button.addEventListener("click", () => player && play(player, button));

document.addEventListener("submit", (event) => {
  const locked = document.querySelector("fieldset[disabled]");
  if (!locked) return;
  event.preventDefault();
  show("play-first", true);
  [...buttons].find((button) => button.dataset.unlocks === locked.id)?.focus();
});

sendLeftovers();
