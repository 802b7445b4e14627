// Small helpers shared by the elements.

const script = document.currentScript ?? document.querySelector('script[src*="/embed.js"]');

/** Where Vetka is served, with a closing slash. A sub-path comes along. */
export const BASE = new URL(".", /** @type {HTMLScriptElement} */ (script).src).href;

/** The first match. The markup is our own, so callers know what it is, and whether it can be missing.
 * @type {(root: ParentNode, selector: string) => any} */
export const one = (root, selector) => root.querySelector(selector);

/** @type {(root: ParentNode, selector: string) => any[]} */
export const all = (root, selector) => [...root.querySelectorAll(selector)];

/** @param {string} html Markup from Vetka's templates. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Themes often write `ru_RU`, which `Intl` refuses. @param {Element} element */
export const languageOf = (element) =>
  element.closest("[lang]")?.getAttribute("lang")?.replace("_", "-") ?? "";

/** The query that names an element's thread: its attributes, or else the page's canonical URL.
 * @param {Element} element */
export function threadOf(element) {
  const type = element.getAttribute("type") || "url";
  const target = element.getAttribute("target");
  const page = target || one(document, "link[rel=canonical]")?.href || location.href;
  return {
    commentable_type: type,
    commentable_id: type === "url" ? new URL(page, location.href).href.split("#")[0] : (target ?? ""),
  };
}

/** Stands in for storage where the browser refuses it. @type {Record<string, string>} */
const memory = {};

/** @param {string} key @returns {any} */
export function recall(key) {
  try {
    return JSON.parse(memory[key] ?? localStorage.getItem(`vetka ${BASE} ${key}`));
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value Null forgets it. */
export function remember(key, value) {
  const name = `vetka ${BASE} ${key}`;
  const text = JSON.stringify(value);
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, text);
    delete memory[key];
  } catch {
    memory[key] = text;
  }
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** The server sends absolute times, so that its answers can be cached. Show them as the reader counts.
 * @param {ParentNode} root @param {string} language @param {string} justNow */
export function localTimes(root, language, justNow) {
  const relative = new Intl.RelativeTimeFormat(language);
  const day = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
  for (const time of all(root, "time")) {
    const date = new Date(time.dateTime);
    const age = (Date.now() - date.getTime()) / 1000;
    const unit = UNITS.find(([, seconds]) => age >= seconds);
    time.title ||= date.toLocaleString(language);
    if (age > 30 * 86400) time.textContent = day.format(date);
    else time.textContent = unit ? relative.format(-Math.floor(age / unit[1]), unit[0]) : justNow;
  }
}
