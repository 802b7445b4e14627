// For staff: the thread's pending comments in their places, and buttons to approve or hide.

/** @typedef {import("./open.js").Block} Block */

/** Counts each block's updates, so that a slow answer never replaces a later one.
 * @type {WeakMap<Block, number>} */
const turns = new WeakMap();

/** @type {(root: ParentNode, selector: string) => any} */
const one = (root, selector) => root.querySelector(selector);

/** @param {string} html Markup from Vetka's templates. @returns {any} */
const parse = (html) =>
  Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;

/** @param {Element} article */
const isPending = (article) => !!one(article, ".vt-pending");

/** Shows what waits now, or clears it all away if the viewer is no longer staff. @param {Block} block */
export async function update(block) {
  const turn = (turns.get(block) ?? 0) + 1;
  if (turn === 1) block.addEventListener("vetka:render", () => addButtons(block));
  turns.set(block, turn);
  const queue = block.viewer?.is_staff && (await block.request(`embed/moderation?${block.query}`));
  if (turn !== turns.get(block) || !block.root) return;
  for (const old of block.querySelectorAll(
    ".vt-queue, .vt-moderate, li[data-queued]:has(> article .vt-pending)",
  ))
    old.remove();
  if (!queue) return;
  one(block, "[data-slot=account]").after(parse(queue.bar));
  /** Those with no parent on show go first in the thread. */
  const loose = [];
  for (const { id, parent_id, html } of queue.comments) {
    if (block.item(id)) continue;
    const item = parse(html);
    const parent = block.item(parent_id);
    item.dataset.queued = "";
    if (parent) (one(parent, ":scope > ol") ?? parent.appendChild(document.createElement("ol"))).append(item);
    else loose.push(item);
  }
  one(block, ".vt-roots").prepend(...loose);
  block.decorate();
}

/** @param {Block} block */
function addButtons(block) {
  const buttons = one(block, ".vt-queue template")?.content;
  if (!buttons) return;
  for (const article of block.querySelectorAll("li[data-id] > article")) {
    if (one(article, ".vt-gone, .vt-moderate")) continue;
    const copy = buttons.cloneNode(true);
    if (!isPending(article)) one(copy, "[name=approve]").remove();
    one(article, ".vt-actions").append(copy);
  }
}

/** @param {Block} block @param {HTMLButtonElement} button */
async function decide(block, button) {
  const { id } = /** @type {any} */ (button.closest("li")).dataset;
  const seen = isPending(block.article(id)) ? "pending" : "approved";
  if (seen === "approved" && !confirm(button.dataset.ask)) return;
  let message = `${button.dataset.done}`;
  let overtaken = false;
  try {
    await block.request(`embed/moderation/${id}?${block.query}`, "PUT", { seen, status: button.value });
  } catch (/** @type {any} */ error) {
    if (error.status !== 409) throw error;
    [message, overtaken] = [error.message, true];
  }
  await block.refresh(id);
  await update(block);
  if (block.item(id)) block.reveal(id);
  else one(block, ".vt-queue span")?.focus({ preventScroll: true });
  block.announce(message, overtaken ? (block.article(id) ?? one(block, ".vt-head")) : null);
}

/** @param {Block} block @param {HTMLButtonElement} button */
export default async function press(block, button) {
  if (button.value) return decide(block, button);
  if (button.name === "first") return block.reveal(one(block, ".vt-pending")?.closest("li").dataset.id);
  await update(block);
  one(block, ".vt-queue span")?.focus();
}
