package gpubench.system;

import java.util.List;
import java.util.stream.Collectors;

/** Writes commands for a POSIX shell, so that a user's text stays text. */
public final class Shell {
  private Shell() {}

  /** Quotes the text, unless a shell would read it as one plain word anyway. */
  public static String word(String text) {
    return text.matches("[\\w+=.,/:@%-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String words(List<String> words) {
    return words.stream().map(Shell::word).collect(Collectors.joining(" "));
  }
}
