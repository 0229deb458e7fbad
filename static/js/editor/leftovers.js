/** On an annotator's queue: send the edits that a closed tab left in this browser. */
import { deliver, leftovers } from "./outbox.js";

// An edit that is refused, perhaps because it is another annotator's, stays where it is.
await Promise.allSettled([...leftovers().values()].map(deliver));
