// Runs in the sign-in window, and hands the token to the page that opened it.

const WAIT_MS = 5 * 60 * 1000;

const { origin, kind, token } = /** @type {HTMLElement} */ (document.querySelector("main")).dataset;
const key = `vetka hand-over ${kind} ${origin}`;

/** The browser drops the message unless the opener is at `origin`, which the server has checked.
 * @param {string} vetkaToken */
const send = (vetkaToken) => opener.postMessage({ vetkaToken }, origin);

// A provider's Cross-Origin-Opener-Policy can cut the window off from its opener. The token then waits in
// our own origin's storage, for the next window that the same site opens.
if (token && opener) send(token);
else if (token) localStorage.setItem(key, JSON.stringify({ token, until: Date.now() + WAIT_MS }));
else if (kind && opener) {
  const waiting = JSON.parse(localStorage.getItem(key) ?? "null");
  localStorage.removeItem(key);
  if (waiting?.until > Date.now()) send(waiting.token);
}
