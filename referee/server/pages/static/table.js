// Draws a scene on the card table. It knows no rules: the server says what can be seen.

import { make, signed } from "./elements.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const cardsIn = (text) => text.match(/../g) ?? [];

function card(name, tag = "span") {
  const [rank, suit] = name;
  // The variation selector keeps phones from drawing a suit as an emoji.
  const marks = [rank === "T" ? "10" : rank, `${SUITS[suit][0]}\ufe0e`];
  const face = make(tag, `card ${suit}`, ...marks.map((mark) => make("span", "", mark)));
  face.dataset.card = name;
  face.ariaLabel = `${RANKS[rank] ?? rank} of ${SUITS[suit][1]}`;
  if (tag === "button") face.value = name;
  else face.role = "img";
  return face;
}

function drawSeat(seat, scene, faceUp, legal) {
  const at = Number(seat.dataset.seat);
  const cards = cardsIn(faceUp).map((name) => {
    const face = card(name, legal.includes(name) ? "button" : "span");
    face.classList.toggle("known", cardsIn(scene.shown[at]).includes(name));
    return face;
  });
  const size = scene.sizes[at];
  const backs = Array.from({ length: size - cards.length }, () => make("span", "card back"));
  seat.querySelector(".hand").replaceChildren(...cards, make("span", "backs", ...backs));
  seat.querySelector(".total").textContent = signed(scene.scores[at]);
  const gain = scene.gains[at];
  seat.querySelector(".facts").replaceChildren(
    gain === undefined
      ? `${size} card${size === 1 ? "" : "s"}${at === scene.dealer ? " · dealer" : ""}`
      : make("b", "", `deal: ${gain > 0 ? "+" : ""}${signed(gain)}`),
  );
  seat.classList.toggle("moved", at === scene.mover);
}

/** Cards slide from where they were. One that was face down comes from its player's hand. */
function slide(felt, before, from) {
  for (const face of felt.querySelectorAll("[data-card]")) {
    const was = before.get(face.dataset.card) ?? (face.closest(".middle") && from);
    if (!was) continue;
    const now = face.getBoundingClientRect();
    const [x, y] = [was.x - now.x, was.y - now.y];
    if (x || y) face.animate({ transform: [`translate(${x}px, ${y}px)`, "none"] }, { duration: 220, easing: "ease-out" });
  }
}

/** The cards in `legal` become buttons. */
export function draw(scene, { legal = [], moving = false }) {
  const felt = document.querySelector(".felt");
  const seat = (at) => felt.querySelector(`[data-seat="${at}"]`);
  const faces = moving && !calm.matches ? [...felt.querySelectorAll("[data-card]")] : [];
  const before = new Map(faces.map((face) => [face.dataset.card, face.getBoundingClientRect()]));

  scene.hands.forEach((hand, at) => drawSeat(seat(at), scene, hand, legal));
  felt.querySelector(".middle").replaceChildren(
    ...scene.middle.map(([at, name]) =>
      make("figure", "", card(name), make("figcaption", "", seat(at).querySelector(".cut").cloneNode(true))),
    ),
  );
  felt.querySelector(".says").textContent = scene.says;
  const out = cardsIn(scene.gone);
  for (const cell of document.querySelectorAll(".pack [data-name]")) {
    cell.classList.toggle("gone", out.includes(cell.dataset.name));
  }
  if (faces.length) slide(felt, before, seat(scene.mover)?.querySelector(".hand").getBoundingClientRect());
}
