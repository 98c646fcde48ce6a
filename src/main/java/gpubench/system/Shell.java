package gpubench.system;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Prepares the command lines and environments of other programs. A user's text is quoted, so that a
 * shell never runs it as a command.
 */
public final class Shell {
  private Shell() {}

  /** Quotes the text, unless a shell would read it as one plain word anyway. */
  public static String word(String text) {
    return text.matches("[\\w+=.,/:@%-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String words(List<String> words) {
    return words.stream().map(Shell::word).collect(Collectors.joining(" "));
  }

  /** Removes the variables that may hold an upload's URL or token from a program's environment. */
  public static void removeSecrets(Map<String, String> environment) {
    environment.keySet().removeIf(name -> name.matches("UPLOAD_(URL|TOKEN)"));
  }
}
