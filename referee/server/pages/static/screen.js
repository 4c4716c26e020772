// Runs screen mode. Slides are swapped in place, so that losing the server does not end the show.

import { $ } from "./elements.js";
import { fetchPage, mend, sleep } from "./mend.js";
import { drawStep, frameOf, stepsOf } from "./steps.js";

const REFRESH = 2000;
const MOST_STEPS = 300;
const main = document.querySelector("main");
/** How long a table stays, in milliseconds. A replay takes up to four times as long. */
const stay = 1000 * (Number(new URLSearchParams(location.search).get("seconds")) || 15);

/** The last deal, or the end of a long match, up to its last move. */
async function playOut() {
  const deal = Number($("table").dataset.deals);
  const steps = await stepsOf(deal, null);
  const count = Math.min(steps.log.length, MOST_STEPS);
  for (let move = steps.log.length - count; move < steps.log.length; move++) {
    drawStep(steps, await frameOf(deal, null, move), { deal, seat: null, move }, true);
    await sleep(Math.min((4 * stay) / count, stay / 12));
  }
  await sleep(stay / 2);
}

async function keepFresh(address) {
  for (let left = stay; left > 0; left -= REFRESH) {
    await sleep(Math.min(left, REFRESH));
    const page = left > REFRESH && (await fetchPage(address));
    if (page && page.getElementById("next") && !page.getElementById("table")) mend(main, page.querySelector("main"));
  }
}

// A projector must not go to sleep. Browsers allow this only over HTTPS and on localhost.
const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => null);
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

for (let address = location.href; ; ) {
  await ($("table") ? playOut().catch(() => null) : keepFresh(address));
  address = $("next").href;
  let page;
  while (!(page = await fetchPage(address))?.getElementById("next")) await sleep(REFRESH);
  main.replaceChildren(...page.querySelector("main").childNodes);
}
