// Fetches a page again, and brings the one on show up to date with it.

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Changes `old` in place to match `fresh`, so that focus, scrolling and selection survive. */
export function mend(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((node, at) => (olds[at] ? mend(olds[at], node) : old.append(node)));
  olds.slice(freshes.length).forEach((node) => node.remove());
}

/** The server's reply, or null if it cannot be reached or has failed. The page then says so. */
export async function request(address, options) {
  const reply = await fetch(address, { signal: AbortSignal.timeout(30000), ...options }).catch(() => null);
  const lost = !reply || reply.status >= 500;
  document.body.classList.toggle("offline", lost);
  return lost ? null : reply;
}

export async function fetchPage(address) {
  const text = await (await request(address))?.text().catch(() => null);
  return text ? new DOMParser().parseFromString(text, "text/html") : null;
}
