// Keeps the parts of a page that are marked data-live up to date, by fetching the page again.

/** Changes `old` in place to match `fresh`, so that focus, scrolling and selection survive. */
function mend(old, fresh) {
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

async function refresh() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
  if (reply.status >= 500) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) mend(part, fresh);
  }
}

// A large upload takes a while, and must not be sent twice.
document.querySelector("#upload")?.addEventListener("submit", ({ submitter }) => {
  submitter.disabled = true;
  submitter.textContent = "Sending…";
});

const main = document.querySelector("main");
while (main.dataset.live) {
  await new Promise((wake) => setTimeout(wake, 1000 * main.dataset.live));
  if (document.hidden) continue;
  const failed = await refresh().then(() => false, () => true);
  document.body.classList.toggle("offline", failed);
}
