// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// Add to Turn the keys that you need. What goes to stderr, as with log.Print, is the bot's log.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
)

type Turn struct {
	Legal         []string `json:"legal"`
	DefaultAction string   `json:"default_action"`
	Random        int      `json:"random"`
}

func act(turn Turn) string {
	// Where a game's moves are free text, there is no list of them.
	if turn.Legal == nil {
		return turn.DefaultAction
	}
	// In Schweller, "take" picks up the trick. Any card is usually better.
	var choices []string
	for _, name := range turn.Legal {
		if name != "take" {
			choices = append(choices, name)
		}
	}
	// Draw only on "random" or "seed", and a match can be played again exactly.
	return choices[turn.Random%len(choices)]
}

func main() {
	input := json.NewDecoder(os.Stdin)
	for {
		var turn Turn
		if err := input.Decode(&turn); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(act(turn))
	}
}
