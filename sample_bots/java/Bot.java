// Each line of input is a turn, as JSON. The answer is a line with one of the names in `legal`.
// To see all that a turn holds: System.err.println(line). What goes to stderr is the bot's log.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class Bot {
    static String act(Json turn) {
        // Where a game's moves are free text, there is no list of them.
        if (turn.get("legal").items.isEmpty()) return turn.get("default_action").text;
        // In Schweller, "take" picks up the trick. Any card is usually better.
        List<String> choices = new ArrayList<>();
        for (Json name : turn.get("legal").items) {
            if (!name.text.equals("take")) choices.add(name.text);
        }
        // Draw only on "random" or "seed", and a match can be played again exactly.
        return choices.get((int) turn.get("random").number % choices.size());
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(act(Json.parse(line)));
        }
    }
}
