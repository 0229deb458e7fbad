/** The annotator's switches, which carry over from one recording to the next. */

const KEY = "earpanel.editor.v1";
const DEFAULTS = {
  looped: false,
  slowed: false,
  autoplay: false,
  palette: false,
  xsampa: true,
  analysis: "5000 0.005",
};

/** @typedef {typeof DEFAULTS} Preferences */

/** @returns {Preferences} */
export function loadPreferences() {
  return { ...DEFAULTS, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
}

/** @param {Preferences} preferences */
export function storePreferences(preferences) {
  localStorage.setItem(KEY, JSON.stringify(preferences));
}
