// Holds a block's stream open while its tab is visible. Every block loads this, so it does nothing else.

/** Over HTTP/1.1 a browser has six connections to a host, and requests need some of them. */
const MAX_STREAMS = 3;

/** @type {Set<HTMLElement>} */
const followed = new Set();

/** @param {import("../../block/scripts/element.js").VetkaComments} block @param {HTMLElement} part */
export default function follow(block, part) {
  for (const each of followed) if (!each.isConnected) followed.delete(each);
  if (followed.has(part) || followed.size >= MAX_STREAMS) return;
  followed.add(part);
  /** @type {?EventSource} */
  let stream;
  let failures = 0;
  let turn = Promise.resolve();

  function close() {
    stream?.close();
    stream = null;
  }

  /** At random, so that the readers of a server that restarts do not all come back together. */
  function retry() {
    close();
    setTimeout(sync, Math.min(2 ** failures++, 99) * 1e3 * (1 + Math.random()));
  }

  /** Events are dealt with in turn, and `version` moves on only after each, so a failure loses nothing.
   * @param {MessageEvent} event */
  function take(event) {
    turn = turn
      .then(async () => {
        if (event.target === stream) await (await import("./news.js")).default(block, part, event);
      })
      .catch(retry);
  }

  function sync() {
    if (document.hidden || !part.isConnected) return close();
    if (stream) return;
    stream = new EventSource(
      `${block.base}api/v1/comments/stream?${block.query}&since=${part.dataset.version}`,
    );
    stream.addEventListener("change", take);
    stream.addEventListener("reset", take);
    stream.addEventListener("end", () => part.remove());
    stream.onopen = () => (failures = 0);
    stream.onerror = retry;
  }

  const watch = new AbortController();
  document.addEventListener("visibilitychange", sync, { signal: watch.signal });
  // An element loses its size when the block is redrawn or taken off the page.
  new ResizeObserver(() => {
    if (!part.isConnected) watch.abort();
    sync();
  }).observe(part);
  sync();
}
