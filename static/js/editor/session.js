/**
 * The state of one sitting with the editor: the annotation, the selection, and undo.
 * It knows nothing of the page or the server; they listen to it.
 * @import {Change} from "./changes.js"
 * @import {Annotation, Rules} from "./items.js"
 * @import {Selection} from "./selection.js"
 * @typedef {{annotation: Annotation, selection: Selection}} Moment
 */
import { changesBetween } from "./changes.js";
import { Refusal } from "./items.js";
import { findProblems } from "./problems.js";
import { outermost, selectedIndex } from "./selection.js";

const UNDO_STEPS = 500;

export class Session {
  /** @type {Moment[]} */ #past = [];
  /** @type {Moment[]} */ #future = [];
  /** @type {object | undefined} */ #gesture;
  /** Called with every edit, for saving. @type {(changes: Change[]) => void} */
  onEdit = () => {};
  /** Called when the annotation or selection is new. @type {(() => void)[]} */
  watchers = [];
  /** Why nothing may be edited, or "". */
  locked = "";

  /** @param {Annotation} annotation @param {Rules[]} rules @param {number} rate */
  constructor(annotation, rules, rate) {
    this.annotation = annotation;
    this.rules = rules;
    this.rate = rate;
    this.selection = outermost(annotation, 0, "first");
    this.problems = findProblems(annotation, rules);
  }

  get tier() {
    return this.annotation.tiers[this.selection.tier];
  }

  get index() {
    return selectedIndex(this.annotation, this.selection);
  }

  get item() {
    return this.index < 0 ? undefined : this.tier.items[this.index];
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** The time of the nearest sample. @param {number} time */
  onSample(time) {
    const { start, end } = this.annotation;
    return Math.max(start, Math.min(end, Math.round(time * this.rate) / this.rate));
  }

  /** @param {Selection} selection */
  select(selection) {
    this.selection = selection;
    for (const watcher of this.watchers) watcher();
  }

  /**
   * Make an edit. One that changes nothing leaves no step to undo.
   * @param {Annotation} annotation @param {Selection} [selection]
   * @param {object} [gesture] Successive edits of one gesture, such as typing, are undone as one.
   */
  edit(annotation, selection = this.selection, gesture = undefined) {
    const before = { annotation: this.annotation, selection: this.selection };
    if (this.#become(annotation)) {
      if (!gesture || gesture !== this.#gesture) this.#past.push(before);
      else if (!changesBetween(this.#past[this.#past.length - 1].annotation, annotation).length) {
        this.#past.pop();
        gesture = undefined;
      }
      if (this.#past.length > UNDO_STEPS) this.#past.shift();
      this.#future = [];
      this.#gesture = gesture;
    }
    this.select(selection);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  /** Take over what the server holds, which is no edit. @param {Annotation} annotation */
  adopt(annotation) {
    this.annotation = annotation;
    this.problems = findProblems(annotation, this.rules);
    this.#past = [];
    this.#future = [];
    this.#gesture = undefined;
    this.select(this.selection);
  }

  /** @param {Moment[]} from @param {Moment[]} to */
  #travel(from, to) {
    const moment = from.at(-1);
    if (!moment) return;
    const before = { annotation: this.annotation, selection: this.selection };
    this.#become(moment.annotation);
    from.pop();
    to.push(before);
    this.#gesture = undefined;
    this.select(moment.selection);
  }

  /** @param {Annotation} annotation */
  #become(annotation) {
    const changes = changesBetween(this.annotation, annotation);
    if (!changes.length) return false;
    if (this.locked) throw new Refusal(this.locked);
    this.annotation = annotation;
    this.problems = findProblems(annotation, this.rules);
    this.onEdit(changes);
    return true;
  }
}
