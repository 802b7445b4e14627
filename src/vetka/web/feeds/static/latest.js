// <vetka-latest limit="5" type="…">: the site's newest comments. Load it with type="module".

class VetkaLatest extends HTMLElement {
  async connectedCallback() {
    const url = new URL("latest", import.meta.url);
    const values = {
      limit: this.getAttribute("limit"),
      commentable_type: this.getAttribute("type"),
      lang: this.closest("[lang]")?.getAttribute("lang"),
    };
    for (const [name, value] of Object.entries(values)) if (value) url.searchParams.set(name, value);
    // A sidebar that cannot load stays as the host left it, and the reason goes to the console.
    const response = await fetch(url).catch(() => null);
    if (response?.ok) this.innerHTML = await response.text();
    else if (response?.status === 404) console.error("Vetka: <vetka-latest> needs site_feed_enabled");
    else console.error("Vetka: check the attributes of <vetka-latest>, and VETKA_SITES");
  }
}

if (!customElements.get("vetka-latest")) customElements.define("vetka-latest", VetkaLatest);
