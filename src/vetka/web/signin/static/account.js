// A signed-in reader's controls: signing out, and downloading or erasing their data.

import { share } from "./open.js";

/** @typedef {import("./open.js").Block} Block */

/** @type {Promise<unknown> | undefined} */
let styled;

/** @type {Record<string, (block: Block, button: HTMLElement) => Promise<void>>} */
const controls = {
  async sign_out(block, button) {
    // Even if the server is away, this browser must not stay signed in.
    await block.request("api/v1/me/session", "DELETE").catch(console.error);
    share(block, null);
    report(block, button);
  },

  async download(block) {
    const { data } = await block.request("api/v1/me/data");
    const href = URL.createObjectURL(new Blob([JSON.stringify(data, null, 2)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: "my-comments.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  },

  async erase(block, button) {
    if (!confirm(button.dataset.ask)) return;
    await block.request("api/v1/me/data", "DELETE");
    share(block, null);
    await block.load();
    report(block, button);
  },
};

/** Says what a button did, and takes the focus from it, as it has gone.
 * @param {Block} block @param {HTMLElement} button */
function report(block, button) {
  block.announce(`${button.dataset.done}`, block.querySelector(".vt-head"));
  block.querySelector("h2")?.focus();
}

/** Called for the place where the controls go, and then for each press of one.
 * @param {Block} block @param {HTMLElement} part */
export default async function run(block, part) {
  if (part instanceof HTMLButtonElement) return controls[part.name](block, part);
  styled ??= new Promise((done) => {
    const link = {
      rel: "stylesheet",
      href: `${block.base}embed/sign-in/account.css`,
      onload: done,
      onerror: done,
    };
    document.head.append(Object.assign(document.createElement("link"), link));
  });

  /** The credential that the controls were drawn for. @type {?string} */
  let drawnFor = null;
  async function follow() {
    if (!part.isConnected) return block.removeEventListener("vetka:viewer", follow);
    const { viewer, token } = block;
    if (!viewer || token !== drawnFor) {
      const [html] = viewer ? await Promise.all([block.request("embed/account"), styled]) : [""];
      if (token !== block.token) return;
      drawnFor = viewer ? token : null;
      part.innerHTML = html;
      part.hidden = !viewer;
    }
    if (viewer?.is_staff || block.querySelector(".vt-queue"))
      await (await import("./staff.js")).update(block);
  }
  block.addEventListener("vetka:viewer", follow);
  await follow();
}
