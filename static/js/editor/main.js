/** Starts the page's editor. A page that adds to the editor imports it from here. */
import { openEditor } from "./editor.js";
import { part } from "./page.js";

export const editor = await openEditor(part(document, "editor", HTMLElement));
