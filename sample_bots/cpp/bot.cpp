// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: std::cerr << line. What goes to stderr is the bot's log.
#include <iostream>
#include <string>
#include <vector>

#include "json.hpp"

std::string act(const Json& turn) {
    // Where a game's moves are free text, there is no list of them.
    if (turn["legal"].items.empty()) return turn["default_action"].text;
    // In Schweller, "take" picks up the trick. Any card is usually better.
    std::vector<std::string> choices;
    for (const Json& name : turn["legal"].items) {
        if (name.text != "take") choices.push_back(name.text);
    }
    // Draw only on turn["random"] or turn["seed"], and a match can be played again exactly.
    return choices[static_cast<size_t>(turn["random"].number) % choices.size()];
}

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        const Json turn = Json::parse(line);
        // With "@TABLE " before each answer, turns come many at once, which is much quicker.
        const std::string tag = "@" + std::to_string(long(turn["table"].number)) + " ";
        std::cout << tag + act(turn) << std::endl;  // endl flushes, as it must.
    }
}
