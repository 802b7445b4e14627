// What each button and link does, by its `name` or `data-do`.

import { closeForm, openForm, openReport, prefill, preview } from "./forms.js";
import { all, one, parse, recall, remember } from "./support.js";

/** @typedef {import("./element.js").VetkaComments} Block */
/** @typedef {(block: Block, control: any, id: string) => unknown} Control `id` is the comment it stands in. */

/** @type {Record<string, Control>} */
export const controls = {
  reply_to: (block, _, id) => openForm(block, id)?.body.focus(),
  report: (block, button) => openReport(block, button.closest("article")),
  cancel: (block, button) => closeForm(block, button.form),
  preview: (block, button) => preview(block, button.form),
  retry: (block) => block.load(),

  collapse: (block, button) => fold(block, button, button.ariaExpanded === "true"),

  /** Another order, or back from one comment to the whole thread. */
  async view(block, link) {
    await block.load(new URL(link.href).search);
    (one(block, ".vt-sort [aria-current]") ?? one(block, "h2"))?.focus();
  },

  async more(block, link) {
    const loaded = parse(await block.request(`embed/items${new URL(link.href).search}`));
    const list = one(loaded, "ol");
    const items = [...list.children];
    // A comment that is here already (one's own, or one that a link opened) moves into its place.
    const placed = items.map((item) => block.item(item.dataset.id) ?? item);
    link.parentElement.replaceWith(...placed);
    block.decorate();
    block.announce(list.dataset.announce);
    block.reveal(items[0]?.dataset.id);
  },

  async vote(block, button, id) {
    const method = button.ariaPressed === "true" ? "DELETE" : "PUT";
    const { data } = await block.request(`api/v1/comments/${id}/vote`, method);
    const others = (recall("votes") ?? []).filter((/** @type {string} */ voted) => voted !== id);
    remember("votes", data.voted ? [...others.slice(-999), id] : others);
    one(button, "span").textContent = data.votes;
    block.decorate();
  },

  async delete(block, button, id) {
    const again = button.value === "again";
    if (!confirm(block.text(again ? "confirmAgain" : "confirmDelete"))) return;
    const own = block.own.get(id);
    await block.request(`api/v1/comments/${id}`, "DELETE");
    block.own.delete(id);
    one(block, "h2").focus({ preventScroll: true });
    if (again && own) prefill(block, own.answers ?? "", own.body);
    block.announce(block.text("deleted"));
    await block.refresh(id);
  },
};

/** @param {import("./tree.js").Tree} block @param {HTMLElement} button @param {boolean} folded */
export function fold(block, button, folded) {
  button.ariaExpanded = `${!folded}`;
  button.textContent = block.text(folded ? "expand" : "collapse");
  for (const list of all(/** @type {HTMLElement} */ (button.closest("li")), ":scope > ol"))
    list.hidden = folded;
}
