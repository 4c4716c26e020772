// The controls of a replay. In a seat's view, nothing on show tells of a later move.

import { $, make, passage, rememberPace } from "./elements.js";
import { drawStep, frameOf, stepsOf } from "./steps.js";
import { draw } from "./table.js";

const [scrub, eyes, toggle, log] = [$("scrub"), $("eyes"), $("toggle"), $("log")];
const deals = Number($("table").dataset.deals);
let place = { deal: 1, seat: null, move: 0 };
let steps = null;
let queue = Promise.resolve();
let timer = null;
let noting = null;

const last = () => steps.log.length - 1;
const isOver = () => place.move === last() && place.deal === deals;

function address({ deal, seat, move }) {
  return `?${new URLSearchParams({ ...(deals > 1 && { deal }), move, ...(seat !== null && { seat }) })}`;
}

/** Actions wait their turn, since one may have to fetch its steps. */
function act(action) {
  queue = queue.then(action).catch((error) => {
    play(false);
    $("faults").replaceChildren(make("p", "alert", error.message));
  });
  return queue;
}

/** Changes any of `deal`, `seat` and `move`. With `made`, the step is the last with no more moves. */
async function go({ made, ...change }) {
  const to = { ...place, ...change };
  const fresh = await stepsOf(to.deal, to.seat);
  if (made !== undefined) to.move = fresh.made.findLastIndex((moves) => moves <= made);
  to.move = Math.min(Math.max(to.move, 0), fresh.log.length - 1);
  const frame = await frameOf(to.deal, to.seat, to.move);
  const sameSteps = steps && to.deal === place.deal && to.seat === place.seat;
  const moving = sameSteps && to.move === place.move + 1;
  [place, steps] = [to, fresh];
  if (!sameSteps) begin();
  drawStep(steps, frame, place, moving);
  drawAround(frame);
}

function begin() {
  const { deal, seat } = place;
  const known = Array.from({ length: seat === null ? deals : deal }, (_, at) => at + 1);
  $("deal").replaceChildren(...known.map((n) => new Option(`Deal ${n}${seat === null ? ` of ${deals}` : ""}`, n)));
  $("deal").value = deal;
  eyes.value = seat ?? "";
  scrub.hidden = seat !== null;
  scrub.max = last();
  $("aside").hidden = !steps.aside;
  $("aside").textContent = steps.aside && `Lying aside: ${steps.aside}`;
  log.replaceChildren();
  // With all hands open, each gets the room that it will need, so that the table keeps still.
  for (const hand of document.querySelectorAll(".hand")) {
    const at = hand.parentNode.dataset.seat;
    hand.style.minHeight = "";
    if (seat !== null) continue;
    draw(steps.frames.reduce((most, frame) => (frame.sizes[at] > most.sizes[at] ? frame : most)), {});
    hand.style.minHeight = `${hand.getBoundingClientRect().height}px`;
  }
}

function drawAround(frame) {
  const { seat, move } = place;
  scrub.value = move;
  $("count").value = seat === null ? `${move} / ${last()}` : `Move ${move}`;
  $("link").href = address(place);
  $("gold").hidden = !frame.shown?.some(Boolean);
  $("remarks").replaceChildren(...frame.remarks.map(passage));
  $("remarks").hidden = !frame.remarks.length;
  const known = steps.forfeits.filter((forfeit) => seat === null || forfeit.move < steps.made[move]);
  if (seat !== null || !log.children.length || known.length !== $("faults").children.length) {
    $("faults").replaceChildren(...known.map(banner));
  }
  listMoves(seat === null ? last() : move);
  // Browsers limit how often the address may change.
  clearTimeout(noting);
  noting = setTimeout(() => history.replaceState(null, "", address(place)), 150);
}

function link(to, href, ...children) {
  const anchor = Object.assign(make("a", "", ...children), { href });
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pauseAnd(() => go(to));
  });
  return anchor;
}

function banner({ seat, deal, move, says }) {
  const there = link({ deal, made: move }, `?fault=${seat}`, "Go to that move");
  return make("p", "alert", `${says} The referee played on for it. `, there);
}

function listMoves(upTo) {
  while (log.children.length > upTo + 1) log.lastElementChild.remove();
  for (let move = log.children.length; move <= upTo; move++) {
    const line = link({ move }, address({ ...place, move }), make("span", "", move), make("span", "", steps.log[move]));
    line.tabIndex = -1;
    log.append(make("li", "", line));
  }
  log.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const line = log.children[place.move];
  line.firstElementChild.setAttribute("aria-current", "step");
  log.scrollTop = line.offsetTop - log.clientHeight / 2;
}

/** Past either end lies the neighbouring deal. */
function step(by) {
  const { deal, move } = place;
  if (move + by > last() && deal < deals) return go({ deal: deal + 1, move: 0 });
  if (move + by < 0 && deal > 1) return go({ deal: deal - 1, move: Infinity });
  return go({ move: move + by });
}

function play(on) {
  clearTimeout(timer);
  timer = null;
  on &&= !isOver();
  toggle.setAttribute("aria-pressed", on);
  if (!on) return;
  const pause = Number($("pace").value) * (place.move === last() ? 4 : 1);
  timer = setTimeout(() => act(() => timer && step(1).then(() => timer && play(true))), pause);
}

function pauseAnd(action) {
  act(() => {
    play(false);
    return action();
  });
}

function lookWith(value) {
  act(() => go({ seat: value === "" ? null : Number(value), made: steps.made[place.move] }));
}

const controls = {
  first: () => pauseAnd(() => go({ move: 0 })),
  back: () => pauseAnd(() => step(-1)),
  forth: () => pauseAnd(() => step(1)),
  last: () => pauseAnd(() => go({ move: Infinity })),
  toggle: () =>
    act(async () => {
      if (isOver()) await go({ deal: 1, move: 0 });
      play(!timer);
    }),
};
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forth", End: "last", " ": "toggle" };

rememberPace();
for (const [id, control] of Object.entries(controls)) $(id).addEventListener("click", control);
scrub.addEventListener("input", () => {
  const move = Number(scrub.value);
  pauseAnd(() => go({ move }));
});
eyes.addEventListener("change", () => lookWith(eyes.value));
$("deal").addEventListener("change", ({ target }) => {
  const deal = Number(target.value);
  pauseAnd(() => go({ deal, move: 0 }));
});
addEventListener("keydown", (event) => {
  // A list keeps ↑ ↓ but not ← →, so that choosing from one does not end the stepping.
  const keeps = { " ": "select, button, summary, pre", Home: "select, pre", End: "select, pre" }[event.key] ?? "pre";
  if (event.target.matches(keeps) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "v") {
    event.preventDefault();
    eyes.selectedIndex = (eyes.selectedIndex + 1) % eyes.length;
    lookWith(eyes.value);
  } else if (keys[event.key]) {
    event.preventDefault();
    controls[keys[event.key]]();
  }
});

act(async () => {
  const asked = new URLSearchParams(location.search);
  const whole = (key, least, most) => {
    const number = asked.get(key) === "end" ? most : Number.parseInt(asked.get(key));
    return number >= least && number <= most ? number : null;
  };
  const seat = whole("seat", 0, eyes.length - 2);
  const forfeits = asked.has("fault") ? (await stepsOf(1, seat)).forfeits : [];
  const forfeit = forfeits.find((one) => one.seat === whole("fault", 0, Infinity));
  if (forfeit) return go({ seat, deal: forfeit.deal, made: forfeit.move });
  return go({ seat, deal: whole("deal", 1, deals) ?? 1, move: whole("move", 0, Infinity) ?? 0 });
});
