/** On an annotator's queue: send the edits that a closed tab left in this browser. */
import { deliver, leftovers } from "./outbox.js";

await Promise.allSettled([...leftovers().values()].map(deliver));
