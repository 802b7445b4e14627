// Shows what a block's stream brings. New comments wait behind a button, so that nothing moves while one reads.

/** @typedef {import("../../block/scripts/element.js").VetkaComments} Block */

/** More new comments than this are shown by reading the thread again, and not one by one. */
const MAX_SINGLY = 10;

class News {
  /** New comments that are not on show yet, oldest first. @type {Set<string>} */
  waiting = new Set();
  /** How many more came in numbers too large to list. */
  unlisted = 0;

  /** @param {Block} block @param {HTMLElement} part */
  constructor(block, part) {
    this.block = block;
    this.data = part.dataset;
    this.button = /** @type {HTMLElement} */ (part.firstElementChild);
    // The holder has no height, so the button takes no room. A strict host policy allows styles set this way.
    Object.assign(part.style, {
      position: "sticky",
      top: "1.5em",
      zIndex: 1,
      height: 0,
      textAlign: "center",
    });
    Object.assign(this.button.style, { translate: "0 -50%", boxShadow: "0 2px 10px #0005" });
    this.button.onclick = () => this.open().catch((error) => block.announce(error.message, block.root));
    // The reader may come upon a new comment in another way, as by sending it or by loading more.
    const recount = () =>
      part.isConnected ? this.count() : block.removeEventListener("vetka:render", recount);
    block.addEventListener("vetka:render", recount);
  }

  /** @param {MessageEvent} event */
  async take(event) {
    const { block, data, waiting } = this;
    const { added = [], removed, total } = JSON.parse(event.data);
    const gone = removed ?? (await this.findGone());
    // What is on show already changes in place: a hidden comment, a placeholder, one's own pending comment.
    await Promise.all([...gone, ...added].filter((id) => block.item(id)).map((id) => this.redraw(id)));
    for (const id of added) waiting.add(id);
    for (const id of gone) waiting.delete(id);
    if (!removed) this.unlisted = Math.max(0, this.unlisted + total - Number(data.total) + gone.length);
    Object.assign(data, { total, version: event.lastEventId });
    this.count();
  }

  /** One's own comment is redrawn just after it was sent, and must not lose the focus. @param {string} id */
  async redraw(id) {
    const old = this.block.article(id);
    await this.block.refresh(id);
    const fresh = this.block.article(id);
    if (!fresh || !old.hasAttribute("tabindex") || document.activeElement !== document.body) return;
    fresh.tabIndex = -1;
    fresh.focus({ preventScroll: true });
  }

  /** After a reset: which of the comments that we know of are no longer approved. */
  async findGone() {
    const { block } = this;
    const shown = [...block.querySelectorAll("li[data-id]:has(> [itemscope])")];
    const ids = [...shown.map((item) => item.getAttribute("data-id")), ...this.waiting];
    const gone = [];
    while (ids.length) {
      const query = `${block.query}&id=${ids.splice(0, 100).join("&id=")}`;
      gone.push(...(await block.request(`api/v1/comments/gone?${query}`)).data);
    }
    return gone;
  }

  count() {
    const { block, button, waiting } = this;
    for (const id of waiting) if (block.item(id)) waiting.delete(id);
    const count = waiting.size + this.unlisted;
    // The server words the phrase for 1, 2 and 5, which covers every plural form of our languages.
    const plural = new Intl.PluralRules(block.root.lang);
    const like = [1, 2, 5].find((number) => plural.select(number) === plural.select(count));
    const phrase = `${this.data[`like${like}`]}`.replace(/\d/, `${count}`);
    if (count && button.hidden) block.announce(phrase);
    Object.assign(button, { hidden: !count, textContent: phrase });
  }

  async open() {
    const { block } = this;
    const ids = [...this.waiting];
    if (this.unlisted || ids.length > MAX_SINGLY) {
      await block.load(`?${block.query}&sort=newest`);
      return block.reveal(block.querySelector("li[data-id]")?.getAttribute("data-id") ?? "");
    }
    for (const id of ids) await block.refresh(id); // in turn, since a reply needs its parent
    const shown = ids.find((id) => block.item(id));
    // A reply to a comment that is not on show needs a view of its own.
    if (!shown) await block.load(`?${block.query}&comment=${ids[0]}`);
    block.reveal(shown ?? ids[0]);
  }
}

/** @type {WeakMap<HTMLElement, News>} */
const byPart = new WeakMap();

/** @param {Block} block @param {HTMLElement} part @param {MessageEvent} event */
export default function show(block, part, event) {
  const news = byPart.get(part) ?? new News(block, part);
  byPart.set(part, news);
  return news.take(event);
}
