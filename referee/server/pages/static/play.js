// A person's seat: shows the moves made since their last turn, then offers their own.

import { cardsIn, draw, make, signed } from "./table.js";

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const room = $("room");
const felt = document.querySelector(".felt");
let seen = null;
let scene = null;

async function ask(path, options) {
  for (;;) {
    const reply = await fetch(`${location.pathname}/${path}`, options).catch(() => null);
    const lost = !reply || reply.status >= 500;
    document.body.classList.toggle("offline", lost);
    if (!lost) return reply;
    await sleep(2000);
  }
}

function prompt(text, ...choices) {
  const buttons = choices.map(([value, label]) => Object.assign(make("button", "", label), { value }));
  $("prompt").replaceChildren(make("p", "", text), ...buttons);
}

/** The value of the next button that is pressed at the table. */
function pressed() {
  const table = $("table");
  if (document.activeElement === document.body) table.querySelector("button").focus({ preventScroll: true });
  return new Promise((resolve) => {
    table.onclick = ({ target }) => target.closest("button") && resolve(target.closest("button").value);
  });
}

async function watch(scenes) {
  for (const next of scenes) {
    if (scene?.gains.length) {
      prompt(`Deal ${scene.deal + 1} is over.`, ["next", "Next deal"]);
      await pressed();
      prompt("");
    } else if (scene && !(next === scenes[0] && next.mover === 0)) {
      await sleep(Number($("pace").value));
    }
    scene = next;
    draw(scene, { moving: true });
    $("deal").textContent = `Deal ${scene.deal + 1}`;
    $("log").prepend(make("li", "", scene.says));
  }
}

async function takeTurn({ turn, legal, text }) {
  const held = scene ? cardsIn(scene.hands[0]) : [];
  const others = legal.filter((name) => !held.includes(name));
  const mine = felt?.querySelector('[data-seat="0"]');
  if (scene) draw(scene, { legal });
  else $("position").textContent = text;
  mine?.classList.add("asked");
  prompt(others.length ? "Your turn." : "Your turn to lead.", ...others.map((name) => [name, scene && name === "take" ? "Take the trick" : name]));
  const action = await pressed();
  mine?.classList.remove("asked");
  if (scene) draw(scene, {});
  prompt("");
  await ask("moves", { method: "POST", body: new URLSearchParams({ turn, action }) });
}

function finish({ state, text, ranks, scores }) {
  const shared = ranks.filter((rank) => rank === ranks[0]).length > 1;
  const place = ranks[0] === 1 && !shared ? "You won!" : `You ${shared ? "shared" : "took"} place ${ranks[0]} of ${ranks.length}.`;
  prompt(state === "over" ? place : text);
  $("prompt").append(Object.assign(make("a", "button", "Play again"), { href: "/play" }));
  $("leave").hidden = true;
  if (state !== "over") return;
  const rows = [...$("result").querySelectorAll("tbody tr")];
  rows.forEach((row, seat) => {
    row.cells[0].textContent = ranks[seat];
    row.cells[2].textContent = signed(scores[seat]);
  });
  rows[0].parentNode.append(...rows.toSorted((a, b) => a.cells[0].textContent - b.cells[0].textContent));
  $("result").hidden = false;
}

// Left and right go from one legal move to the next.
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const buttons = [...$("table").querySelectorAll("button")];
  if (!by || event.altKey || event.metaKey || event.target.matches("select") || !buttons.length) return;
  buttons.at((buttons.indexOf(document.activeElement) + by) % buttons.length).focus();
});

for (let waited = 0; ; ) {
  const reply = await ask(seen === null ? "sight" : `sight?seen=${seen}`);
  const sight = reply.ok ? await reply.json() : { state: "closed", text: "This table has closed.", scenes: [], faults: [], ranks: [] };
  if (sight.scenes.length) prompt("");
  await watch(sight.scenes);
  seen = sight.seen;
  $("faults").replaceChildren(...sight.faults.map((text) => make("p", "alert", text)));
  room.dataset.state = sight.state;
  if (sight.state === "over" || sight.state === "closed") {
    finish(sight);
    break;
  } else if (sight.state === "turn") {
    await takeTurn(sight);
    waited = 0;
  } else {
    if (sight.state === "thinking" && waited > 8) prompt("The bots are thinking…");
    await sleep(Math.min(20 * ++waited, 500));
  }
}
