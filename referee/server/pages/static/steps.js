// Fetches and draws the steps of the match whose table is on the page, for a replay or the screen.

import { drawBoard } from "./board.js";
import { $, showResult } from "./elements.js";
import { request } from "./mend.js";
import { draw } from "./table.js";

const fetched = new Map();

/** A deal's log, and one chunk of its frames. `seat` is null for the view that hides nothing. */
export function stepsOf(deal, seat, chunk = 0) {
  const address = `${$("table").dataset.steps}${deal}-${seat ?? "all"}-${chunk}.json`;
  if (fetched.size > 50) fetched.clear();
  if (!fetched.has(address)) {
    const steps = request(address).then(async (reply) => {
      if (reply?.ok) return reply.json();
      fetched.delete(address);
      const why = await reply?.json().catch(() => null);
      throw new Error(why?.error ?? "The moves could not be fetched. Try again.");
    });
    fetched.set(address, steps);
  }
  return fetched.get(address);
}

export async function frameOf(deal, seat, move) {
  const size = Number($("table").dataset.chunk);
  return (await stepsOf(deal, seat, Math.floor(move / size))).frames[move % size];
}

export function drawStep(steps, frame, { deal, seat, move }, moving) {
  if (frame.hands) draw(frame, { moving });
  else drawBoard(frame, seat === null ? move : null);
  document.querySelector(".says").textContent = steps.log[move];
  const out = steps.forfeits.filter((forfeit) => forfeit.move < steps.made[move]).map(({ seat }) => seat);
  for (const place of document.querySelectorAll("[data-seat]")) {
    place.classList.toggle("forfeited", out.includes(Number(place.dataset.seat)));
  }
  const over = move === steps.log.length - 1 && deal === Number($("table").dataset.deals);
  const outcome = showResult(steps.ranks, steps.scores);
  $("result").hidden = seat !== null && !over;
  $("ending").hidden = !over;
  $("ending").textContent = over ? `The match is over: ${outcome}.` : "";
}
