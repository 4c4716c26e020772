// Draws a position in a game that has no card table: its picture, and its text.

import { $, passage } from "./elements.js";

export function drawBoard({ picture, sides, texts }) {
  const board = document.querySelector(".board");
  const hadPicture = board.classList.contains("pictured");
  board.classList.toggle("pictured", Boolean(picture));
  $("picture").hidden = !picture;
  // The game's SVG is never part of the page. As an image it can run no script and fetch nothing.
  if (picture) $("picture").firstElementChild.src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
  if (!picture || !hadPicture) $("texts").open = !picture;
  $("position").replaceChildren(...texts.map(passage));
  board.querySelectorAll(".sides .pill").forEach((pill, seat) => {
    pill.hidden = !sides[seat];
    pill.textContent = sides[seat] ?? "";
  });
}
