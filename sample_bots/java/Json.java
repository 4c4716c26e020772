// Just enough to read the referee's JSON, which is always well formed and has no spaces inside.
import java.text.CharacterIterator;
import java.text.StringCharacterIterator;
import java.util.ArrayList;
import java.util.List;

final class Json {
    /** A string. */
    String text = "";
    /** A number; 1 for true, and 0 for false and null. */
    double number;
    /** A list, or the values of an object. */
    final List<Json> items = new ArrayList<>();
    /** The keys of an object. */
    final List<String> keys = new ArrayList<>();

    /** The value of a key, or null if there is no such key. */
    Json get(String key) {
        int index = keys.indexOf(key);
        return index < 0 ? null : items.get(index);
    }

    static Json parse(String line) {
        return new Json(new StringCharacterIterator(line, line.indexOf('{')));
    }

    private Json(CharacterIterator at) {
        char first = at.current();
        if (first == '"') {
            text = string(at);
        } else if (first == '[' || first == '{') {
            at.next();
            while (at.current() != ']' && at.current() != '}') {
                if (first == '{') {
                    keys.add(string(at));
                    at.next();
                }
                items.add(new Json(at));
                if (at.current() == ',') at.next();
            }
            at.next();
        } else {
            StringBuilder word = new StringBuilder();
            for (char c = first; ",]}".indexOf(c) < 0; c = at.next()) word.append(c);
            if (first == 't') number = 1;
            else if (first != 'f' && first != 'n') number = Double.parseDouble(word.toString());
        }
    }

    private static String string(CharacterIterator at) {
        StringBuilder text = new StringBuilder();
        for (char c = at.next(); c != '"'; c = at.next()) {
            if (c != '\\') {
                text.append(c);
            } else if ((c = at.next()) == 'u') {
                char[] digits = {at.next(), at.next(), at.next(), at.next()};
                text.append((char) Integer.parseInt(new String(digits), 16));
            } else {
                int escape = "bfnrt".indexOf(c);
                text.append(escape < 0 ? c : "\b\f\n\r\t".charAt(escape));
            }
        }
        at.next();
        return text.toString();
    }
}
