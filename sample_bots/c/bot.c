// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: fputs(line, stderr). What goes to stderr is the bot's log.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

// In Schweller, "take" picks up the trick. Any card is usually better.
static int is_worth_playing(Json name) { return strncmp(name, "\"take\"", 6) != 0; }

static Json act(Json turn) {
    Json legal = json_get(turn, "legal");
    // Where a game's moves are free text, there is no list of them.
    if (json_is_null(legal)) return json_get(turn, "default_action");

    long choices = 0;
    for (Json name = json_first(legal); name; name = json_next(name)) {
        choices += is_worth_playing(name);
    }
    // Draw only on "random" or "seed", and a match can be played again exactly.
    long chosen = (long)json_number(json_get(turn, "random")) % choices;
    Json name = json_first(legal);
    while (!is_worth_playing(name) || chosen-- > 0) name = json_next(name);
    return name;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        Json turn = strchr(line, '{');
        if (!turn) continue;
        // An answer may be JSON too, so the name is copied as it came, in its quotes.
        Json answer = act(turn);
        printf("{\"action\":%.*s}\n", (int)(json_end(answer) - answer), answer);
        fflush(stdout);
    }
    free(line);
}
