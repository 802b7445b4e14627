// Opens the sign-in window, and takes the token that it sends back.

/** @typedef {import("../../block/scripts/element.js").VetkaComments} Block */

/** Only the latest press is listened to. */
let waiting = new AbortController();

/** @param {Block} block @param {HTMLButtonElement} button */
export default function openWindow(block, button) {
  const url = new URL(button.value, block.base);
  url.search = `${new URLSearchParams({ origin: location.origin, lang: block.root.lang })}`;
  const [width, height] = [460, 640];
  const [left, top] = [screenX + (outerWidth - width) / 2, screenY + (outerHeight - height) / 3];
  const popup = open(url, "vetka-sign-in", `width=${width},height=${height},left=${left},top=${top}`);
  if (!popup) throw new Error(button.dataset.blocked);
  popup.focus();

  waiting.abort();
  waiting = new AbortController();
  /** @param {MessageEvent} event */
  const receive = ({ origin, source, data }) => {
    if (origin !== url.origin || source !== popup || typeof data?.vetkaToken !== "string") return;
    waiting.abort();
    popup.close();
    // The button that had the focus is about to go.
    const focus = () =>
      /** @type {?HTMLElement} */ (block.querySelector("textarea") ?? block.querySelector("h2"))?.focus();
    block.addEventListener("vetka:viewer", focus, { once: true });
    share(block, data.vetkaToken);
  };
  addEventListener("message", receive, { signal: waiting.signal });
}

/** Signs the reader in or out in every block on the page. @param {Block} block @param {?string} token */
export function share(block, token) {
  const blocks = /** @type {NodeListOf<Block>} */ (document.querySelectorAll("vetka-comments"));
  for (const other of blocks) if (other !== block && other.token === block.token) other.token = token;
  block.keepToken(token);
}
