import { VetkaCount } from "./count.js";
import { VetkaComments } from "./element.js";

// A page may well include the script once for each block.
if (!customElements.get("vetka-comments")) {
  customElements.define("vetka-comments", VetkaComments);
  customElements.define("vetka-count", VetkaCount);
}
