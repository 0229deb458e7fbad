/** The site's colours, read from its style sheet for use on a canvas. */

const TOKENS = /** @type {const} */ ([
  "bg",
  "surface",
  "text",
  "muted",
  "line",
  "accent",
  "good",
  "medium",
  "bad",
]);

/** @typedef {Record<typeof TOKENS[number], string> & {font: string, dark: boolean}} Theme */

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {HTMLElement} element @returns {Theme} */
export function readTheme(element) {
  const colours = TOKENS.map((token) => {
    element.style.color = `var(--${token})`;
    return [token, getComputedStyle(element).color];
  });
  element.style.color = "";
  const font = getComputedStyle(element).fontFamily;
  return { ...Object.fromEntries(colours), font, dark: darkScheme.matches };
}
