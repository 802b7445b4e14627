// The console works without this script. It adds the keys, local times, and decisions without a reload.

/** @type {(selector: string, within?: ParentNode | null) => HTMLElement | null} */
const one = (selector, within = document) => within?.querySelector(selector) ?? null;
/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) =>
  [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

const TEXT_FIELD = "textarea, select, input:not([type=checkbox])";

const cards = () => all(".card");
const boxes = () => /** @type {HTMLInputElement[]} */ (all(".card [name=item][type=checkbox]"));
const currentCard = () =>
  /** @type {HTMLElement | null} */ (document.activeElement?.closest(".card") ?? null);

// Keys pressed while a decision is on its way wait for it, so that fast typing loses none.
let busy = false;
/** @type {string[]} */
const waitingKeys = [];

/** @param {HTMLElement | null | undefined} card */
function focusCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function showTimes() {
  const language = document.documentElement.lang;
  const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto" });
  const absolute = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all("time")) {
    const moment = new Date(time.getAttribute("datetime") ?? "");
    const minutes = Math.trunc((moment.getTime() - Date.now()) / 60_000);
    time.title = absolute.format(moment);
    if (Math.abs(minutes) >= 24 * 60) time.textContent = time.title;
    else if (Math.abs(minutes) >= 60) time.textContent = relative.format(Math.trunc(minutes / 60), "hour");
    else time.textContent = relative.format(minutes, minutes ? "minute" : "second");
  }
}

function showSelection() {
  const count = boxes().filter((box) => box.checked).length;
  one(".toolbar")?.classList.toggle("selecting", count > 0);
  one("#selected")?.replaceChildren(String(count));
  const whole = one("#select-page");
  if (whole instanceof HTMLInputElement) whole.checked = count === boxes().length;
}

/** @param {string | null | undefined} text */
function warn(text) {
  const toast = document.createElement("div");
  toast.className = "toast warning";
  toast.textContent = text ?? document.body.dataset.offline ?? "";
  one("#toast")?.replaceChildren(toast);
}

/**
 * Shows a server's question over the page, and resolves once it is dismissed or answered.
 * @param {HTMLElement} form
 * @param {string} question
 * @returns {Promise<boolean>}
 */
function ask(form, question) {
  const dialog = document.createElement("dialog");
  const heading = document.createElement("h2");
  heading.textContent = dialog.ariaLabel = question;
  dialog.append(heading, form);
  document.body.append(dialog);
  dialog.showModal();
  waitingKeys.length = 0;
  return new Promise((resolve) => {
    /** @type {(confirmed: boolean) => (event: Event) => void} */
    const answer = (confirmed) => (event) => {
      event.preventDefault();
      dialog.close();
      dialog.remove();
      resolve(confirmed);
    };
    form.addEventListener("submit", answer(true));
    dialog.addEventListener("close", answer(false));
    one("[data-cancel]", form)?.addEventListener("click", answer(false));
  });
}

/**
 * Puts up the fresh page, keeping the moderator's place, selection and unsent replies.
 * @param {Document} fresh
 * @param {HTMLFormElement} sent
 */
function replacePage(fresh, sent) {
  const before = cards();
  const here = before.indexOf(/** @type {HTMLElement} */ (sent.closest(".card") ?? currentCard()));
  for (const card of before) {
    const next = fresh.getElementById(card.id);
    const draft = card.querySelector("textarea");
    const nextDraft = next?.querySelector("textarea");
    if (draft?.value && draft.form !== sent && nextDraft) {
      nextDraft.value = draft.value;
      one(".reply", next)?.toggleAttribute("open", true);
    }
    if (sent.id !== "selection" && one(":checked", card))
      one("[type=checkbox]", next)?.setAttribute("checked", "");
  }
  one("main")?.replaceChildren(...(one("main", fresh)?.childNodes ?? []));
  one("#toast")?.replaceChildren(...(one("#toast", fresh)?.childNodes ?? []));
  showTimes();
  showSelection();

  const onwards = before.slice(Math.max(here, 0)).map((card) => card.id);
  const ids = [one(".toast")?.dataset.focus, ...onwards];
  const next = ids.map((id) => document.getElementById(id ?? "")).find(Boolean);
  const refill = cards().find((card) => !before.some((old) => old.id === card.id));
  focusCard(next ?? refill ?? cards().at(-1) ?? one("main"));
}

/**
 * @param {HTMLFormElement} form
 * @param {FormData} fields
 */
async function send(form, fields) {
  const body = new URLSearchParams([...fields].map(([name, value]) => [name, String(value)]));
  const response = await fetch(form.action, { method: "POST", body });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const confirmation = one("#confirmation", fresh);
  if (!response.ok) {
    waitingKeys.length = 0;
    warn(one("[data-refusal]", fresh)?.textContent);
  } else if (!confirmation) {
    replacePage(fresh, form);
    if (one(".toast.warning")) waitingKeys.length = 0;
  } else if (await ask(confirmation, one("h1", fresh)?.textContent ?? "")) {
    fields.set("confirmed", "1");
    await send(form, fields);
  }
}

/** @param {string} key */
function press(key) {
  const current = currentCard();
  if (key === "j" || key === "k") {
    const index = current ? cards().indexOf(current) + (key === "j" ? 1 : -1) : 0;
    focusCard(cards()[index]);
    return true;
  }
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const control = one(selector, current) ?? one(`main ${selector}:not(.card *)`);
  if (control?.matches("[type=search]")) control.focus();
  else control?.click();
  if (control?.matches(".reply[open] summary")) one("textarea", current)?.focus();
  return control !== null;
}

/**
 * The key as a Latin layout would give it, so that the keys also work in Russian.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  if (event.code === "Slash" && /[.,]/.test(event.key)) return event.shiftKey ? "?" : "/";
  const letter = /^[a-z]$/i.test(event.key) ? event.key : /^\p{L}$/u.test(event.key) && event.code.slice(3);
  if (!letter) return event.key;
  return event.shiftKey ? letter.toUpperCase() : letter.toLowerCase(); // whatever Caps Lock says
}

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (one("dialog[open]") || event.isComposing) return;
  if (target instanceof HTMLElement && target.matches(TEXT_FIELD)) {
    if (event.key === "Escape") focusCard(currentCard() ?? cards()[0]);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) target.closest("form")?.requestSubmit();
    return;
  }
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey || key.length > 1 || key === " ") return;
  if (event.repeat && key !== "j" && key !== "k") return; // a held key must not clear the queue
  if (busy) waitingKeys.push(key);
  if (busy || press(key)) event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.hasAttribute("data-live")) return;
  event.preventDefault();
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    await send(form, new FormData(form, event.submitter));
  } catch {
    waitingKeys.length = 0;
    warn(null);
  }
  busy = false;
  document.body.ariaBusy = null;
  while (!busy && waitingKeys.length) {
    const field = document.activeElement;
    const key = waitingKeys.shift() ?? "";
    if (!field?.matches(TEXT_FIELD)) press(key); // what follows `c` or `/` was meant as text
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "select-page") {
    for (const box of boxes()) box.checked = target.checked;
  }
  showSelection();
});

document.addEventListener("click", ({ target }) => {
  const name = target instanceof Element && target.closest("[data-opens]")?.getAttribute("data-opens");
  const dialog = name && document.getElementById(name);
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
});

showTimes();
showSelection();
for (const link of all("nav [aria-current]")) link.parentElement?.scrollTo(link.offsetLeft - 100, 0); // on a phone
