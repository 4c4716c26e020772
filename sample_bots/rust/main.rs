// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: eprintln!("{line}"). What goes to stderr is the bot's log.
mod json;

use json::Json;

fn act(turn: &Json) -> &str {
    // Where a game's moves are free text, there is no list of them.
    if let Json::Null = turn["legal"] {
        return turn["default_action"].text();
    }
    // In Schweller, "take" picks up the trick. Any card is usually better.
    let names = turn["legal"].items().iter().map(Json::text);
    let choices: Vec<&str> = names.filter(|&name| name != "take").collect();
    // Draw only on turn["random"] or turn["seed"], and a match can be played again exactly.
    choices[turn["random"].number() as usize % choices.len()]
}

fn main() {
    for line in std::io::stdin().lines() {
        let line = line.expect("a line of UTF-8");
        if let Some(turn) = Json::parse(&line) {
            println!("{}", act(&turn));
        }
    }
}
