// <vetka-count>: a thread's number of comments, for index pages.

import { BASE, languageOf, threadOf } from "./support.js";

/** Elements that wait for the next request, by thread type. @type {Map<string, VetkaCount[]>} */
const waiting = new Map();

async function fillCounts() {
  for (const [type, elements] of waiting) {
    waiting.delete(type);
    while (elements.length) {
      const batch = elements.splice(0, 100);
      const ids = batch.map((element) => threadOf(element).commentable_id);
      const query = new URLSearchParams([
        ["commentable_type", type],
        ...ids.map((id) => ["commentable_id", id]),
      ]);
      const { data } = await (await fetch(`${BASE}api/v1/comments/counts?${query}`)).json();
      for (const [index, element] of batch.entries()) element.show(data?.[ids[index]]);
    }
  }
}

export class VetkaCount extends HTMLElement {
  static observedAttributes = ["target"];

  attributeChangedCallback() {
    const type = threadOf(this).commentable_type;
    waiting.set(type, [...(waiting.get(type) ?? []), this]);
    // Wait for the rest of the page, so that one request serves it all. On a failure the host's own text stays.
    const fill = () => fillCounts().catch(console.error);
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", fill);
    else setTimeout(fill);
  }

  /** Attributes named after plural categories hold the wording, with # for the number.
   * @param {number | undefined} count */
  show(count) {
    if (count === undefined) return;
    const category = new Intl.PluralRules(languageOf(this) || undefined).select(count);
    const names = [count ? category : "zero", category, "other"];
    const wording = names.map((name) => this.getAttribute(name)).find((text) => text !== null) ?? "#";
    this.textContent = wording.replace("#", `${count}`);
  }
}
