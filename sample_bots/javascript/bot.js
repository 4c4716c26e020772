// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: console.error(turn). What goes to stderr is the bot's log.
const readline = require("node:readline");

function act(turn) {
  // Where a game's moves are free text, there is no list of them.
  if (turn.legal === null) return turn.default_action;
  // In Schweller, "take" picks up the trick. Any card is usually better.
  const choices = turn.legal.filter((name) => name !== "take");
  // Draw on turn.random or turn.seed, not Math.random(), and a match can be played again exactly.
  return choices[turn.random % choices.length];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(act(JSON.parse(line)));
});
