// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: console.error(turn). What goes to stderr is the bot's log.
import { createInterface } from "node:readline";

interface Turn {
  /** Null where a game's moves are free text. */
  legal: string[] | null;
  default_action?: string;
  random: number;
}

function act(turn: Turn): string {
  if (turn.legal === null) return turn.default_action!;
  // In Schweller, "take" picks up the trick. Any card is usually better.
  const choices = turn.legal.filter((name) => name !== "take");
  // Draw on turn.random or turn.seed, not Math.random(), and a match can be played again exactly.
  return choices[turn.random % choices.length];
}

createInterface({ input: process.stdin }).on("line", (line: string) => {
  console.log(act(JSON.parse(line)));
});
