// Talking to the server, as whoever is reading.

import { BASE, languageOf, recall } from "./support.js";

export class Client extends HTMLElement {
  base = BASE;
  /** The reader's JWT, when there is one. */
  bearer = "";

  /** Fixed when the block loads, so that a later change of the page's address cannot misdirect a comment. */
  thread = { commentable_type: "", commentable_id: "" };

  /** The thread as a query string. */
  get query() {
    return `${new URLSearchParams(this.thread)}`;
  }

  /** Asks the host who is signed in. Its cookies go along; an empty answer or a 401 means nobody. */
  async renewToken() {
    const url = this.getAttribute("token-url");
    if (!url) return;
    const response = await fetch(url, {
      credentials: "include",
      cache: "no-store",
      signal: AbortSignal.timeout(8000),
    });
    const text = response.ok ? (await response.text()).trim() : "";
    this.bearer = (text.startsWith("{") ? JSON.parse(text).token : text) ?? "";
  }

  /**
   * Calls Vetka as the reader, and gives the parsed JSON, or the text of any other answer.
   * A failure throws an Error with a sentence for the reader, and the problem's `status` and `code`.
   * @param {string} path Relative to `base`.
   * @param {string} method
   * @param {unknown} [json]
   * @param {Record<string, string>} [extraHeaders]
   * @returns {Promise<any>}
   */
  async request(path, method = "GET", json = undefined, extraHeaders = {}) {
    const url = new URL(path, BASE);
    if (languageOf(this)) url.searchParams.set("lang", languageOf(this));
    const send = () => {
      const headers = new Headers(extraHeaders);
      // The thread is the same for everyone, and without these headers it needs no preflight.
      if (!/^embed\/(block|items)/.test(path)) {
        if (this.bearer) headers.set("Authorization", `Bearer ${this.bearer}`);
        else if (recall("author")) headers.set("X-Author-Token", recall("author"));
      }
      if (json) headers.set("Content-Type", "application/json");
      return fetch(url, { method, headers, body: JSON.stringify(json) });
    };
    let response;
    let answer;
    try {
      response = await send();
      if (response.status === 401) {
        await this.renewToken();
        // With nobody signed in any more, a retry would speak as a guest.
        if (this.bearer && this.hasAttribute("token-url")) response = await send();
      }
      const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
      answer = await (isJson ? response.json() : response.text());
    } catch {
      throw new Error(this.away[0]);
    }
    if (response.ok) return answer;
    const message = Object.values(answer.errors ?? {}).join(" ") || answer.detail || this.away[0];
    throw Object.assign(new Error(message), {
      status: response.status,
      code: answer.code,
      errors: answer.errors,
    });
  }

  /** The only words that the server cannot send: those for when it is away. */
  get away() {
    return (languageOf(this) || navigator.language).startsWith("ru")
      ? ["Не удалось связаться с сервером комментариев.", "Повторить"]
      : ["The comments server could not be reached.", "Try again"];
  }
}
