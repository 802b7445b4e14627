// <vetka-comments>: loads the block, and passes the reader's clicks and submissions on.
// docs/embedding.md lists the members that hosts and on-demand modules may use.

import { controls } from "./controls.js";
import { chooseMail, saveDraft, sendComment, sendReport } from "./forms.js";
import { all, BASE, one, parse, recall, remember, threadOf } from "./support.js";
import { Tree } from "./tree.js";

/** @type {Promise<unknown> | undefined} */
let styled;

/** Resolves once the style sheet is in force, so that the block is never drawn without it. */
function loadStyle() {
  styled ??= new Promise((done) => {
    const link = { rel: "stylesheet", href: `${BASE}embed.css`, onload: done, onerror: done };
    document.head.append(Object.assign(document.createElement("link"), link));
  });
  return styled;
}

const linkedComment = () => /^#comment-([\da-f-]{36})$/.exec(location.hash)?.[1];

export class VetkaComments extends Tree {
  static observedAttributes = ["type", "target", "lang", "token"];

  #queued = false;
  #clock = 0;
  #followLink = () => this.#attempt(this, () => this.#openLinked());

  constructor() {
    super();
    // A host may have set the property before this script arrived, which would hide the accessor.
    if (Object.hasOwn(this, "token")) {
      this.bearer = this.token ?? "";
      Reflect.deleteProperty(this, "token");
    }
    this.addEventListener("vetka:viewer", () => this.#runModules());
    this.addEventListener("click", (event) => this.#click(event));
    this.addEventListener("submit", (event) => this.#submit(event));
    this.addEventListener("input", (/** @type {any} */ { target }) => {
      if (target.form?.body) saveDraft(this, target.form);
    });
    this.addEventListener("change", (/** @type {any} */ { target }) => {
      if (target.name === "mode") this.#attempt(target, () => chooseMail(this, target));
    });
  }

  connectedCallback() {
    // Fill the rest of the screen, so that what follows is out of sight before the block's height is known.
    this.style.display = "block";
    const rest = Math.min(innerHeight, innerHeight - this.getBoundingClientRect().top);
    if (!this.root) this.style.minHeight = `var(--vetka-min-height, ${Math.max(rest, 320)}px)`;
    addEventListener("hashchange", this.#followLink);
    this.#clock = setInterval(() => this.showTimes(), 60000);
    this.#start(false);
  }

  disconnectedCallback() {
    removeEventListener("hashchange", this.#followLink);
    clearInterval(this.#clock);
  }

  /** @param {string} name @param {?string} before @param {?string} value */
  attributeChangedCallback(name, before, value) {
    if (name === "token") this.token = value;
    else if (this.#clock && before !== value) this.#start(true);
  }

  /** @param {?string} jwt Signs the reader in, or with null out. */
  set token(jwt) {
    this.bearer = jwt ?? "";
    if (this.turn && this.root) this.#attempt(this, () => this.loadOwn());
  }

  /** Signs the reader in or out, on later pages of this site too. @param {?string} jwt */
  keepToken(jwt) {
    remember("token", jwt);
    this.token = jwt;
  }

  get token() {
    return this.bearer;
  }

  /** @param {boolean} changed Whether what is shown is now the wrong thread or language. */
  async #start(changed) {
    if (changed) {
      this.turn++;
      this.own.clear();
      this.replaceChildren();
    }
    if (this.#queued) return;
    this.#queued = true;
    // Let the parser reach an included fragment, and a framework set the rest of the attributes.
    await new Promise((go) =>
      document.readyState === "loading" ? addEventListener("DOMContentLoaded", go) : go(0),
    );
    this.#queued = false;
    this.thread = threadOf(this);
    // Where the host signs readers in, its word alone counts.
    if (!this.hasAttribute("token-url")) this.bearer ||= recall("token") ?? "";
    await this.load(undefined, !!this.root);
  }

  /** Fetches the thread and shows it.
   * @param {string} search @param {boolean} included Take over the fragment that is there instead. */
  async load(search = `?${this.query}&sort=${this.getAttribute("sort") || "oldest"}`, included = false) {
    const first = !this.root || included;
    const turn = ++this.turn;
    const signedIn = first && !this.bearer && this.renewToken().catch(console.error);
    if (!included) {
      try {
        const [html] = await Promise.all([this.request(`embed/block${search}`), loadStyle(), signedIn]);
        if (turn !== this.turn) return;
        const fragment = parse(html);
        one(fragment, "link")?.remove();
        this.replaceChildren(fragment);
      } catch (error) {
        if (!first) throw error;
        if (turn === this.turn) this.#showFailure(error);
        return;
      }
    }
    if (!this.root) return this.style.removeProperty("min-height"); // The module is off.
    this.root.classList.add("vt-scripted");
    // An included block is on show already, with a guest's fields. The editor may take over their room.
    const write = one(this, ".vt-write");
    if (included) write.style.minHeight = `${write.offsetHeight}px`;
    const link = one(this, ".vt-sign-in a");
    if (link && this.hasAttribute("sign-in-url")) link.href = this.getAttribute("sign-in-url");
    this.decorate();
    // The reader's own comments push the others down, so a new block stays unseen until they are in place.
    const veil = this.root.animate({ opacity: [0, 0] }, first && !included ? 8000 : 0);
    await signedIn;
    await this.#attempt(this, () => Promise.all([this.loadOwn(), first && this.#openLinked()]));
    veil.cancel();
  }

  /** Starts each module that needs no click, once, when the reader is one that it is meant for. */
  #runModules() {
    /** @type {Record<string, unknown>} */
    const due = { always: true, viewer: this.viewer, staff: this.viewer?.is_staff };
    for (const part of all(this, "[data-module]:not(button)")) {
      if (!due[part.dataset.when ?? "always"]) continue;
      part.dataset.when = "never";
      this.#run(part).catch(console.error);
    }
  }

  /** @param {any} error */
  async #showFailure(error) {
    await loadStyle();
    const retry = error.status === 404 ? "" : ` <button name="retry">${this.away[1]}</button>`;
    this.replaceChildren(parse(`<p class="vetka-away" role="alert">${retry}</p>`));
    this.firstElementChild?.prepend(error.message);
    const hint = `Vetka: add ${location.origin} to VETKA_SITES (or, for a preview, to VETKA_PREVIEW_ORIGINS)`;
    if (error.status === 404) console.error(`${hint}, or publish the target`, this.thread);
    // A refused origin looks just like a server that is away, until a request that needs no permission works.
    else if (!error.status)
      fetch(`${BASE}healthz`, { mode: "no-cors" }).then(() => console.error(hint), console.error);
  }

  async #openLinked() {
    const id = linkedComment();
    if (!id || !this.root) return;
    // With several blocks on a page, only the one that holds the comment changes its view.
    if (!this.item(id) && (await this.request(`embed/items?${this.query}&comment=${id}`)).includes("<li"))
      await this.load(`?${this.query}&comment=${id}`);
    this.reveal(id);
  }

  /** Loads an on-demand module and hands it the block. @param {HTMLElement} part */
  async #run(part) {
    await (await import(BASE + part.dataset.module)).default(this, part);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const control = /** @type {any} */ (event.target).closest("button, a[data-do]");
    const act = controls[control?.dataset.do ?? control?.name];
    if (!(act || control?.dataset.module) || (control.href && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    const id = control.closest("li[data-id]")?.dataset.id;
    this.#attempt(control, () => (act ? act(this, control, id) : this.#run(control)));
  }

  /** @param {SubmitEvent} event */
  #submit(event) {
    const form = /** @type {any} */ (event.target);
    if (!form.matches(".vt-compose, .vt-report")) return;
    event.preventDefault();
    const id = form.closest("li")?.dataset.id;
    this.#attempt(form, () => (form.body ? sendComment(this, form) : sendReport(this, form, id)));
  }

  /** Runs one task at a time for a control, so a double click acts once, and shows a failure beside it.
   * @param {HTMLElement} control @param {() => unknown} task */
  async #attempt(control, task) {
    const alert = one(control.closest("form") ?? parse(""), ".vt-error");
    if (control.ariaBusy) return;
    if (control !== this) control.ariaBusy = "true";
    if (alert) alert.textContent = "";
    try {
      await task();
    } catch (/** @type {any} */ error) {
      if (!this.root) return;
      if (alert) one(error.form ?? alert.parentNode, ".vt-error").textContent = error.message;
      else if (control !== this || error.status !== 401)
        this.announce(error.message, control.closest("article, li") ?? one(this, ".vt-head"));
      alert?.parentNode[Object.keys(error.errors ?? {})[0]]?.focus();
      // The token is no good any more: offer the guest's fields or the sign-in link again.
      if (error.status === 401 && (this.viewer || this.bearer)) this.keepToken(null);
    } finally {
      control.ariaBusy = null;
    }
  }
}
