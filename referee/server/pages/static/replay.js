// Steps through one deal of a match, or all of a game that has no deals.

import { draw } from "./table.js";

const $ = (id) => document.getElementById(id);
const { steps, forfeits, deal, deals } = JSON.parse($("replay").textContent);
const [scrub, eyes, toggle] = [$("scrub"), $("eyes"), $("toggle")];
const last = steps.length - 1;
let move = Number(scrub.value);
let timer = null;
let noting = null;

function address(toDeal, toMove) {
  const query = new URLSearchParams({ ...(deals > 1 && { deal: toDeal }), move: toMove });
  if (eyes?.value) query.set("seat", eyes.value);
  return `?${query}`;
}

function drawStep(step, moving) {
  if (!step.hands) {
    document.querySelector(".says").textContent = step.says;
    $("position").textContent = step.position;
    return;
  }
  const seat = eyes.value === "" ? null : Number(eyes.value);
  const hands = step.hands.map((hand, at) => (seat === null || seat === at ? hand : step.shown[at]));
  draw(step, { hands, moving });
  if ($("aside")) $("aside").hidden = seat !== null;
  for (const fault of forfeits) {
    document.querySelector(`[data-seat="${fault.seat}"]`).classList.toggle("forfeited", move >= fault.move);
  }
}

function show(to) {
  const moving = to === move + 1;
  move = Math.min(Math.max(to, 0), last);
  drawStep(steps[move], moving);
  scrub.value = move;
  $("count").value = `${move} / ${last}`;
  $("link").href = address(deal, move);
  $("ending").hidden = move < last || deal < deals;
  const list = document.querySelector(".moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const line = list.children[move];
  line.firstElementChild.ariaCurrent = "step";
  list.scrollTop = line.offsetTop - list.clientHeight / 2;
  // Browsers limit how often the address may change.
  clearTimeout(noting);
  noting = setTimeout(() => history.replaceState(null, "", address(deal, move)), 150);
}

/** Gives each hand the room it will need, so that the controls stay put under the pointer. */
function layOut() {
  for (const seat of document.querySelectorAll(".seat")) {
    const [at, hand] = [seat.dataset.seat, seat.querySelector(".hand")];
    hand.style.minHeight = "";
    draw(steps.reduce((most, step) => (step.sizes[at] > most.sizes[at] ? step : most)), {});
    hand.style.minHeight = `${hand.getBoundingClientRect().height}px`;
  }
  show(move);
}

/** Past either end lies the neighbouring deal. */
function step(by) {
  if (move + by > last && deal < deals) {
    location.assign(address(deal + 1, 0) + (timer ? "#play" : ""));
  } else if (move + by < 0 && deal > 1) {
    location.assign(address(deal - 1, "end"));
  } else {
    show(move + by);
  }
}

function play(on) {
  clearTimeout(timer);
  timer = null;
  on &&= move < last || deal < deals;
  toggle.ariaPressed = String(on);
  if (!on) return;
  timer = setTimeout(() => {
    step(1);
    play(true);
  }, move === last ? 2500 : Number($("pace").value));
}

const paused = (act) => () => {
  play(false);
  act();
};
const controls = {
  first: paused(() => show(0)),
  back: paused(() => step(-1)),
  forth: paused(() => step(1)),
  last: paused(() => show(last)),
  toggle: () => {
    if (move === last && deal === deals) show(0);
    play(!timer);
  },
};
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forth", End: "last", " ": "toggle" };

for (const [id, act] of Object.entries(controls)) $(id).addEventListener("click", act);
scrub.addEventListener("input", paused(() => show(Number(scrub.value))));
eyes?.addEventListener("change", () => show(move));
$("deal")?.addEventListener("change", ({ target }) => location.assign(address(target.value, 0)));
document.querySelector(".moves").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  paused(() => show(Number(link.dataset.move)))();
});
addEventListener("keydown", (event) => {
  const ownKey = event.target.matches(event.key === " " ? "select, button" : "select");
  if (ownKey || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "v" && eyes) {
    eyes.selectedIndex = (eyes.selectedIndex + 1) % eyes.length;
    show(move);
  } else if (keys[event.key]) {
    event.preventDefault();
    controls[keys[event.key]]();
  }
});

const playing = location.hash === "#play";
addEventListener("resize", layOut);
layOut();
play(playing);
