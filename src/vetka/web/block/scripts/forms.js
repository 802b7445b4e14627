// Writing: the comment form, its drafts and preview, and the report form.

import { all, one, recall, remember } from "./support.js";

/** @typedef {import("./tree.js").Tree} Block */

/** A thread's drafts, by the id of the comment that each answers ("" for none).
 * @param {Block} block @returns {Record<string, {body: string, key: string, to: string}>} */
const draftsOf = (block) => recall(`drafts ${block.key}`) ?? {};

/** Saves what is typed. The idempotency key changes with the text, so a retry of one text posts once.
 * @param {Block} block @param {HTMLFormElement} form */
export function saveDraft(block, form) {
  const { body, parent_id: parent } = form;
  const drafts = draftsOf(block);
  form.dataset.key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  if (body.value)
    drafts[parent.value] = { body: body.value, key: form.dataset.key, to: form.dataset.to ?? "" };
  else delete drafts[parent.value];
  remember(`drafts ${block.key}`, Object.keys(drafts).length ? drafts : null);
  one(form, ".vt-preview").hidden = true;
  count(form);
}

/** @param {HTMLFormElement} form */
function count(form) {
  const counter = one(form, ".vt-counter");
  const length = [...form.body.value.trim()].length;
  counter.textContent = `${length} / ${counter.dataset.limit}`;
  counter.classList.toggle("vt-over", length > +counter.dataset.limit);
}

/** The form for a reply to `parentId`, or the main one, opened if need be and holding its draft.
 * @param {Block} block @param {string} parentId @returns {HTMLFormElement | null} */
export function openForm(block, parentId) {
  const main = one(block, ".vt-compose");
  if (!main) return null;
  const draft = draftsOf(block)[parentId];
  const parent = block.article(parentId);
  let form = all(block, ".vt-compose").find((open) => open.parent_id.value === parentId);
  if (!form) {
    form = main.cloneNode(true);
    form.reset();
    form.parent_id.value = parentId;
    form.dataset.to = parent ? one(parent, ".vt-name")?.textContent : draft?.to;
    one(form, ".vt-label").textContent = block.text("replyTo").replace("#", () => form.dataset.to ?? "");
    one(form, ".vt-error").textContent = "";
    one(form, ".vt-preview").hidden = true;
    one(form, "[name=cancel]").hidden = false;
    form.ariaBusy = null;
    form.dataset.key = "";
    // The parent may be gone, or not loaded yet: the text must still be within reach.
    (parent ?? main).after(form);
  }
  if (draft && !form.body.value) {
    form.body.value = draft.body;
    form.dataset.key = draft.key;
  }
  for (const input of all(form, "[name^=guest_]")) input.value ||= recall("guest")?.[input.name] ?? "";
  count(form);
  return form;
}

/** @param {Block} block */
export function restoreDrafts(block) {
  for (const parentId of ["", ...Object.keys(draftsOf(block))]) openForm(block, parentId);
}

/** Empties a form, and takes it away unless it is the main one.
 * @param {Block} block @param {HTMLFormElement} form */
export function closeForm(block, form) {
  const around = /** @type {HTMLElement} */ (form.parentElement);
  if (form.body) {
    form.body.value = "";
    saveDraft(block, form);
  }
  if (form === one(block, ".vt-compose")) return;
  form.remove();
  one(around, form.body ? "[name=reply_to], textarea" : "[name=report]")?.focus();
}

/** @param {Block} block @param {HTMLFormElement} form */
export async function preview(block, form) {
  const pane = one(form, ".vt-preview");
  pane.innerHTML = await block.request(`embed/preview?${block.query}`, "POST", { body: form.body.value });
  pane.hidden = !pane.innerHTML;
}

/** @param {Block} block @param {HTMLFormElement} form */
export async function sendComment(block, form) {
  if (!form.dataset.key) saveDraft(block, form);
  const { body, subject, parent_id, guest_name, guest_email } = Object.fromEntries(new FormData(form));
  const guest = { guest_name, guest_email };
  if (guest_name) remember("guest", guest);
  const comment = { ...block.thread, ...guest, body, subject, parent_id: parent_id || null };
  const { data, meta } = await block
    .request(
      "api/v1/comments",
      "POST",
      { ...comment, page_title: [...document.title].slice(0, 200).join("") },
      { "Idempotency-Key": `${form.dataset.key}` },
    )
    .catch((error) => {
      if (error.code !== "PARENT_NOT_FOUND") throw error;
      // Nothing is left to answer, so the text moves to the main form, to be sent as a new comment.
      closeForm(block, form);
      prefill(block, "", `${body}`);
      throw Object.assign(new Error(block.text("parentGone")), { form: one(block, ".vt-compose") });
    });
  if (!block.viewer && meta.author_token) remember("author", meta.author_token);
  closeForm(block, form);
  block.announce(meta.message);
  await block.loadOwn(data.id);
  block.reveal(data.id);
  block.emit("posted", data);
}

/** Adds a text to a form, after whatever is there already.
 * @param {Block} block @param {string} parentId @param {string} text */
export function prefill(block, parentId, text) {
  const form = openForm(block, parentId);
  if (!form) return;
  form.body.value = `${form.body.value}\n\n${text}`.trim();
  saveDraft(block, form);
  form.body.focus();
}

/** @param {Block} block @param {HTMLElement} article */
export function openReport(block, article) {
  let form = one(/** @type {HTMLElement} */ (article.parentElement), ":scope > .vt-report");
  if (!form) {
    form = block.copy(".vt-report");
    article.after(form);
  }
  form.reason.focus();
}

/** @param {Block} block @param {HTMLFormElement} form @param {string} id */
export async function sendReport(block, form, id) {
  await block.request(`api/v1/comments/${id}/report`, "POST", { reason: form.reason.value });
  closeForm(block, form);
  block.announce(block.text("reported"), block.article(id));
}

/** Arrow keys change a list faster than requests return, so this goes on until the last choice is stored.
 * @param {Block} block @param {HTMLSelectElement} list */
export async function chooseMail(block, list) {
  const mode = list.value;
  await block.request(`api/v1/subscriptions?${block.query}`, "PUT", { mode });
  if (mode !== list.value) await chooseMail(block, list);
}
