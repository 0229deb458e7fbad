/** The questions on the page: reading them, filling them in, and answering by number key. */

/** @typedef {Record<string, number | string>} Answers */

class Question {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.key = element.dataset.key ?? "";
    this.kind = element.dataset.kind;
    this.inputs = /** @type {HTMLInputElement[]} */ ([...element.querySelectorAll("input, textarea")]);
    if (this.kind === "slider") {
      for (const type of ["input", "click"]) {
        element.addEventListener(type, ({ target }) => {
          if (target === this.inputs[0]) this.inputs[0].toggleAttribute("data-touched", true);
        });
      }
    }
  }

  /** @returns {number | string | null} Null while it still needs an answer. */
  get value() {
    const [first] = this.inputs;
    if (this.kind === "text") return first.value;
    if (this.kind === "transcript") return first.value.trim() || null;
    if (this.kind === "slider") return first.hasAttribute("data-touched") ? first.valueAsNumber : null;
    const chosen = this.inputs.find((input) => input.checked);
    return chosen ? Number(chosen.value) : null;
  }

  set value(value) {
    for (const input of this.inputs) {
      if (input.type === "radio") input.checked = input.value === String(value);
      else input.value = String(value ?? "");
      if (input.type === "range") input.toggleAttribute("data-touched", value !== null);
    }
  }

  focus() {
    (this.inputs.find((input) => input.checked) ?? this.inputs[0]).focus();
  }
}

export class Questions {
  #typed = "";

  /** @param {HTMLElement} container @param {HTMLElement} after Gets the focus after the last. */
  constructor(container, after) {
    const elements = /** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll(".question"));
    this.all = [...elements].map((element) => new Question(element));
    this.after = after;
    container.addEventListener("keydown", (event) => this.#type(event));
    container.addEventListener("focusout", () => (this.#typed = ""));
  }

  get unanswered() {
    return this.all.find((question) => question.value === null);
  }

  /** @returns {Answers} */
  read() {
    return Object.fromEntries(this.all.map(({ key, value }) => [key, value ?? ""]));
  }

  /** @param {Answers} [answers] Without them, the questions are cleared. */
  fill(answers) {
    for (const question of this.all) question.value = answers?.[question.key] ?? null;
  }

  /**
   * A number chooses its point and moves on, unless it could be the start of a longer one:
   * on a scale to 10, "1" waits for a "0" or for Tab.
   * @param {KeyboardEvent} event
   */
  #type(event) {
    const index = this.all.findIndex(({ inputs }) => inputs.some((input) => input === event.target));
    const question = this.all[index];
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (question?.inputs[0].type !== "radio" || !/^[-\d]$/.test(event.key)) return;
    event.preventDefault();
    /** @param {string} start */
    const matching = (start) => question.inputs.filter(({ value }) => value.startsWith(start));
    const typed = matching(this.#typed + event.key).length ? this.#typed + event.key : event.key;
    if (matching(typed).some(({ value }) => value === typed)) {
      question.value = typed;
      (matching(typed).length > 1 ? question : (this.all[index + 1] ?? this.after)).focus();
    }
    this.#typed = matching(typed).length > 1 || typed === "-" ? typed : "";
  }
}
