// The rendered thread: finding and changing comments, and adding what depends on the reader.

import { Client } from "./client.js";
import { fold } from "./controls.js";
import { restoreDrafts } from "./forms.js";
import { all, BASE, localTimes, one, parse, recall } from "./support.js";

/** @typedef {{id: string, parent_id: ?string, answers: ?string, pending: boolean, body: string, html: string}} Own */

export class Tree extends Client {
  /** Who is signed in, if anyone. Undefined until the server has said.
   * @type {{name: string, is_staff: boolean} | null | undefined} */
  viewer;
  /** The reader's own comments here. @type {Map<string, Own>} */
  own = new Map();
  /** Counts loads, so that a slow answer never replaces a later one. */
  turn = 0;
  /** The same for the reader, who may sign out while the answer about them is on its way. */
  #asked = 0;

  /** The rendered block, once it is there. @returns {HTMLElement} */
  get root() {
    return one(this, ".vetka");
  }

  /** The server's own name for the thread, the same under every spelling of its URL. */
  get key() {
    return this.root.dataset.key;
  }

  /** Learns who is reading and which comments are theirs.
   * @param {string} [sent] The id of one just sent, to be shown wherever it belongs. */
  async loadOwn(sent) {
    const { turn } = this;
    const asked = ++this.#asked;
    // A host on our own origin may sign readers in with a cookie, which only the server can see.
    const known = this.bearer || recall("author") || BASE.startsWith(`${location.origin}/`);
    const mine = known ? await this.request(`embed/mine?${this.query}`) : { viewer: null, comments: [] };
    if (turn !== this.turn || asked !== this.#asked || !this.root) return;
    this.viewer = mine.viewer;
    this.own = new Map(mine.comments.map((/** @type {Own} */ own) => [own.id, own]));
    for (const mark of all(this, ".vt-pending")) mark.closest("li").remove();
    for (const own of this.own.values())
      if (own.pending || own.id === sent) this.#place(own.html, own.parent_id);
    if (mine.heading) one(this, "h2").textContent = mine.heading;
    this.decorate();
    this.emit("viewer", this.viewer);
    const choice = one(this, ".vt-mail");
    const mail =
      choice && this.viewer && (await this.request(`api/v1/subscriptions?${this.query}`).catch(() => null));
    if (choice) choice.hidden = !mail?.data.available;
    if (mail) one(choice, "select").value = mail.data.mode;
  }

  /** Puts a comment under its parent, or first in the thread when it has none here.
   * @param {string} html @param {?string} parentId */
  #place(html, parentId) {
    const item = one(parse(html), "li");
    const parent = this.item(parentId);
    if (this.item(item.dataset.id)) return;
    if (!parent) return one(this, ".vt-roots").prepend(item);
    if (!one(parent, ":scope > ol")) parent.append(parse("<ol></ol>"));
    one(parent, ":scope > ol").append(item);
  }

  /** Brings one comment up to date: adds it if its parent is on show, redraws it, or takes it away.
   * @param {string} id */
  async refresh(id) {
    const turn = this.turn;
    const list = one(parse(await this.request(`embed/items?${this.query}&comment=${id}`)), "ol");
    if (turn !== this.turn || !list) return;
    const { parent, heading } = list.dataset;
    const fresh = one(list, "article");
    one(this, "h2").textContent = heading;
    if (!(fresh && one(fresh, ".vt-pinned"))) one(this, `[data-copy="${CSS.escape(id)}"]`)?.remove();
    const item = this.item(id);
    // Replies that are being written outlive the comment.
    if (!fresh && item) one(this, ".vt-compose")?.after(...all(item, ".vt-compose"));
    if (!fresh) item?.remove();
    else if (item) this.article(id).replaceWith(fresh);
    else if (!parent || this.item(parent)) this.#place(list.innerHTML, parent);
    this.decorate();
  }

  /** Adds the reader's side to whatever has been rendered. It can be run any number of times. */
  decorate() {
    const { viewer, root } = this;
    const votes = recall("votes") ?? [];
    restoreDrafts(this);
    // A token is taken at its word until then, so that the guest's fields do not come and go.
    if (viewer !== undefined || this.bearer) root.classList.toggle("vt-signed-in", viewer !== null);
    for (const input of all(this, "[name^=guest_]")) input.disabled = root.matches(".vt-signed-in");
    if (viewer) one(this, ".vt-viewer bdi").textContent = viewer.name;
    for (const item of all(this, "li[data-id]")) {
      const { id } = item.dataset;
      const actions = one(item, ".vt-actions");
      const mine = this.own.has(id) && !one(item.firstElementChild, ".vt-gone");
      if (mine && !one(actions, ".vt-own")) actions.append(this.copy(".vt-own"));
      if (!mine) one(actions, ".vt-own")?.remove();
      const vote = one(actions, "[name=vote]");
      if (vote) Object.assign(vote, { disabled: false, ariaPressed: votes.includes(id) });
    }
    this.showTimes();
    this.emit("render");
  }

  showTimes() {
    if (this.root) localTimes(this, this.root.lang, this.text("justNow"));
  }

  /** Unfolds a comment's ancestors and moves the focus to it. @param {string} id */
  reveal(id) {
    const article = this.article(id);
    if (!article) return;
    for (const button of all(this, "[name=collapse]"))
      if (button.closest("li").contains(article)) fold(this, button, false);
    article.tabIndex = -1;
    article.focus();
  }

  /** A comment's list item, which holds its replies too. @param {?string} [id] */
  item(id) {
    return id ? one(this, `li[data-id="${CSS.escape(id)}"]`) : null;
  }

  /** A comment without its replies. @param {string} id */
  article(id) {
    return this.item(id)?.firstElementChild;
  }

  /** A translated phrase from the block's template. @param {string} name */
  text(name) {
    return one(this, "template.vt-parts").dataset[name];
  }

  /** A new copy of a part from the block's template. @param {string} selector */
  copy(selector) {
    return one(one(this, "template.vt-parts").content, selector).cloneNode(true);
  }

  /** Says something to screen readers, and if `near` is given, shows it there too.
   * @param {string} message @param {?Element} [near] */
  announce(message, near) {
    one(this, ".vt-status").textContent = message;
    one(this, ".vt-note")?.remove();
    near?.append(Object.assign(document.createElement("p"), { className: "vt-note", textContent: message }));
  }

  /** @param {string} name @param {unknown} [detail] */
  emit(name, detail) {
    this.dispatchEvent(new CustomEvent(`vetka:${name}`, { bubbles: true, detail }));
  }
}
