/**
 * The editor: joins the session, the picture, the sound and the server to the page's controls.
 * @import {Command} from "./commands.js"
 * @import {Moment} from "./session.js"
 * @import {Layer} from "./sync.js"
 * @import {Row, Scene} from "./timeline.js"
 */
import { COMMANDS } from "./commands.js";
import { Dialogs } from "./dialogs.js";
import { Inspector } from "./inspector.js";
import { Refusal } from "./items.js";
import { followKeys, readable } from "./keyboard.js";
import { LabelField } from "./label-field.js";
import { part } from "./page.js";
import { buildPalette } from "./palette.js";
import { Pitch } from "./pitch.js";
import { Player } from "./player.js";
import { followPointer } from "./pointer.js";
import { selectedIndex } from "./selection.js";
import { Rejection } from "./server.js";
import { Session } from "./session.js";
import { loadSound } from "./sound.js";
import { Sync, fetchLayer } from "./sync.js";
import { Timeline, followWheel } from "./timeline.js";
import { Viewport } from "./viewport.js";

const FIRST_VIEW_SECONDS = 10;

export class Editor {
  /** What a drag in progress would make. @type {Moment | undefined} */
  preview;
  /** Present once the recording has arrived. @type {Player | undefined} */
  player;
  /** Rows shown below the layer's own, which cannot be edited. @type {Row[]} */
  references = [];
  switches = { looped: false, slowed: false, autoplay: false, palette: false };
  /** @type {{problems?: object, spans: Row["flagged"][]}} */
  #flagged = { spans: [] };

  /** @param {HTMLElement} root @param {string} url @param {Layer} layer */
  constructor(root, url, layer) {
    this.root = root;
    this.session = new Session(layer.annotation, layer.rules, layer.rate);
    this.view = new Viewport(layer.annotation.end, layer.rate);
    const canvas = part(root, "timeline", HTMLCanvasElement);
    this.timeline = new Timeline(canvas, this.view, () => this.#scene());
    this.dialogs = new Dialogs(this);
    this.sync = new Sync(url, layer, this.session, {
      say: (text) => this.say(text),
      keepSetAside: (tiers) => this.dialogs.keepSetAside(tiers),
    });
    const xsampa = part(root, "xsampa", HTMLInputElement);
    this.field = new LabelField(part(root, "label", HTMLInputElement), xsampa, this);
    this.inspector = new Inspector(this);
    buildPalette(this);
    followKeys(this);
    followPointer(this);
    followWheel(this.timeline);
    this.#wireButtons();
    this.#wireView();
    this.session.watchers.push(
      () => this.timeline.redraw(),
      () => this.#showStatus(),
    );
    this.sync.onChange = () => this.#showStatus();
    this.#showStatus();
    this.view.show({ start: 0, end: FIRST_VIEW_SECONDS });
    this.field.focus();
  }

  /** @returns {Row[]} */
  get rows() {
    const { annotation, problems } = this.session;
    if (this.#flagged.problems !== problems) {
      const shaded = problems.filter((each) => each.shaded).sort((a, b) => a.start - b.start);
      const spans = annotation.tiers.map((_, tier) => shaded.filter((each) => each.tier === tier));
      this.#flagged = { problems, spans };
    }
    const own = (this.preview?.annotation ?? annotation).tiers.map((tier, position) => {
      return { title: tier.name, tier, flagged: this.#flagged.spans[position] };
    });
    return [...own, ...this.references];
  }

  /** @param {string} text */
  say(text) {
    part(this.root, "message", HTMLElement).textContent = text;
  }

  /** Do something, and tell the annotator if it cannot be done. @param {() => unknown} work */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      const explained = error instanceof Refusal || error instanceof Rejection;
      this.say(explained ? error.message : "That did not work. Check the network and try again.");
      if (!explained) reportError(error);
    }
  }

  /** @param {Command} command */
  run(command) {
    const before = this.session.selection;
    this.say("");
    this.field.finish();
    this.attempt(() => command.run(this));
    const { selection } = this.session;
    if (selection === before) return;
    this.view.reveal(selection);
    if (this.switches.autoplay) this.player?.play(selection);
  }

  /** @param {keyof Editor["switches"]} name */
  toggle(name) {
    this.switches[name] = !this.switches[name];
    this.press(this.switches);
    part(this.root, "palette", HTMLElement).hidden = !this.switches.palette;
    if (!this.player) return;
    this.player.looped = this.switches.looped;
    this.player.slowed = this.switches.slowed;
    if (name === "looped") this.player.stop();
  }

  /** Show which commands' buttons are on. @param {Record<string, boolean>} states */
  press(states) {
    for (const [name, on] of Object.entries(states)) this.#button(name).ariaPressed = String(on);
  }

  /** Fetch the recording and its pitch. The tiers can be edited meanwhile. */
  async listen() {
    const { url } = this.sync;
    const sound = await loadSound(`${url}audio/`, this.session.rate);
    const { looped, slowed } = this.switches;
    this.player = Object.assign(new Player(sound), { looped, slowed });
    this.player.watchers.push(() => this.timeline.redraw());
    this.timeline.showSound(sound);
    this.timeline.pitch = new Pitch(`${url}pitch/`, () => this.timeline.redraw());
  }

  /** @returns {Scene} */
  #scene() {
    const { annotation, selection } = this.preview ?? this.session;
    const item = annotation.tiers[selection.tier].items[selectedIndex(annotation, selection)];
    const playhead = this.player?.position;
    return { rows: this.rows, selection, row: selection.tier, item, playhead };
  }

  /** @param {string} command */
  #button(command) {
    return /** @type {HTMLButtonElement} */ (
      this.root.querySelector(`[data-command="${command}"]`)
    );
  }

  #wireButtons() {
    for (const [name, command] of Object.entries(COMMANDS)) {
      const button = this.#button(name);
      if (!button) continue;
      button.title = `${command.title} (${readable(command.keys[0])})`;
      button.addEventListener("click", (event) => {
        if (/** @type {PointerEvent} */ (event).pointerType !== "touch") this.field.focus();
        this.run(command);
      });
    }
    this.press(this.switches);
  }

  #wireView() {
    const { view, root } = this;
    const scrollbar = part(root, "scrollbar", HTMLInputElement);
    const slack = () => view.duration - view.length;
    scrollbar.addEventListener("input", () => {
      view.scroll(scrollbar.valueAsNumber * slack() - view.start);
    });
    scrollbar.addEventListener("pointerup", () => this.field.focus());
    view.watchers.push(() => {
      scrollbar.disabled = slack() <= 0;
      scrollbar.valueAsNumber = scrollbar.disabled ? 0 : view.start / slack();
    });
    const analysis = part(root, "analysis", HTMLSelectElement);
    analysis.addEventListener("change", () => {
      const [top, window] = analysis.value.split(" ").map(Number);
      this.timeline.analyse({ top, window });
    });
  }

  #showStatus() {
    const { sync, session } = this;
    const status = part(this.root, "status", HTMLElement);
    status.dataset.state = sync.status.state;
    if (status.textContent !== sync.status.text) status.textContent = sync.status.text;
    this.#button("submit").textContent = sync.submitted ? "Reopen" : "Submit";
    this.#button("submit").hidden = !sync.editable;
    this.#button("undo").disabled = !session.canUndo;
    this.#button("redo").disabled = !session.canRedo;
  }
}

/** Start the editor in the element that names a layer's address. @param {HTMLElement} root */
export async function openEditor(root) {
  const url = root.dataset.layer ?? "";
  try {
    const editor = new Editor(root, url, await fetchLayer(url));
    editor.listen().catch(() => editor.say("The sound could not be loaded. Reload the page."));
    return editor;
  } catch (error) {
    part(root, "status", HTMLElement).textContent = "Could not be loaded. Reload the page";
    throw error;
  }
}
