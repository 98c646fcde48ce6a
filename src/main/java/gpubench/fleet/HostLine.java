package gpubench.fleet;

import gpubench.system.Folders;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One line of a hosts file, without its comment. The label is empty if the line gives none. */
record HostLine(SshAddress address, String label) {
  private static final String DESTINATION = "((?:[^\\s:]*@)?(?:\\[[^\\]\\s]*\\]|[^\\s:/]+))";
  private static final Pattern URL =
      Pattern.compile("ssh://" + DESTINATION + "(?::([^\\s/]*))?/?(?:\\s+(.*))?");
  private static final Pattern PLAIN = Pattern.compile(DESTINATION + "(?:[:\\s](.*))?");
  // A quotation mark inside a word or at its end is an apostrophe, except after an option like -i.
  private static final String QUOTED =
      "(?:(?<![\\p{L}\\p{N}])|(?<=\\s-[a-z]|^-[a-z]))'(.*?)'(?![\\p{L}\\p{N}])|\"([^\"]*+)\"";
  private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|\\S)++");

  // Providers' pages show these options, but a fleet forwards nothing and checks host keys itself.
  private static final Pattern IGNORED_FLAGS = Pattern.compile("-[46AaCNqTtvXxY]+");
  private static final Pattern IGNORED_SETTINGS =
      Pattern.compile(
          "(?i)(StrictHostKeyChecking|UserKnownHostsFile|ServerAlive\\w+|IdentitiesOnly|ConnectTimeout)[="
              + " ].*");

  HostLine {
    if (label.matches("(.*\\s)?\\p{Pd}[pil]\\s+\\S.*")) {
      throw Text.invalid(
          "the label",
          label,
          "without ssh's options. Put them before it, with a plain hyphen: ssh user@host -p PORT"
              + " label");
    }
  }

  static HostLine parse(String line) {
    if (line.matches("(\\$\\s+)?ssh\\s.*")) {
      return ofCommand(line.substring(line.indexOf("ssh") + "ssh".length()));
    }
    Matcher url = URL.matcher(line);
    if (url.matches()) {
      return new HostLine(
          SshAddress.of(url.group(1), url.group(2) == null ? null : port(url.group(2)), List.of()),
          Objects.toString(url.group(3), "").strip());
    }
    Matcher plain = PLAIN.matcher(line);
    if (line.matches("\\S*://.*|[^\\s\\[]*::.*") || !plain.matches()) {
      throw Text.invalid(
          "the line",
          line,
          "user@host, user@host:label, ssh://user@host:port label, an alias or an ssh command, with"
              + " an IPv6 address in brackets");
    }
    String label = Objects.toString(plain.group(2), "").strip();
    // A provider's command with its first word left out.
    return label.startsWith("-") && Character.isWhitespace(line.charAt(plain.end(1)))
        ? ofCommand(line)
        : new HostLine(SshAddress.of(plain.group(1), null, List.of()), label);
  }

  /** The command is read, never run. Words after the host make the label. */
  private static HostLine ofCommand(String arguments) {
    Queue<String> words = new ArrayDeque<>();
    WORD.matcher(arguments)
        .results()
        .forEach(word -> words.add(word.group().replaceAll(QUOTED, "$1$2")));
    List<String> plain = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    Integer port = null;
    String user = "";
    while (!words.isEmpty()) {
      String word = words.remove();
      if (!word.matches("-.+")) {
        plain.add(word);
      } else if (!IGNORED_FLAGS.matcher(word).matches()) {
        String value = word.length() > 2 ? word.substring(2) : Objects.toString(words.poll(), "");
        String flag = word.substring(0, Math.min(2, word.length()));
        if (flag.equals("-p")) {
          port = port(value);
        } else if (flag.equals("-i")) {
          keys.add(key(value));
        } else if (flag.equals("-l")) {
          user = value + "@";
        } else if (!flag.matches("-[LRD]")
            && !(flag.equals("-o") && IGNORED_SETTINGS.matcher(value).matches())) {
          throw Text.invalid(
              "the option",
              flag + " " + value,
              "-p, -i or -l. Put any other in a file for --ssh-config");
        }
      }
    }
    if (plain.isEmpty()) {
      throw Text.invalid("the command", arguments.strip(), "one that names a host");
    }
    String destination = plain.removeFirst();
    SshAddress named =
        destination.startsWith("ssh://")
            ? parse(destination).address()
            : SshAddress.of(
                destination.contains("@") ? destination : user + destination, null, List.of());
    return new HostLine(
        new SshAddress(named.user(), named.host(), port != null ? port : named.port(), keys),
        String.join(" ", plain));
  }

  private static Integer port(String digits) {
    return new Setting("the port", digits).integer(1, 65535);
  }

  // Returns the key's absolute path, since the fleet may be resumed from another folder.
  private static String key(String name) {
    String home = Matcher.quoteReplacement(Folders.home().toString());
    Path key = Path.of(name.replaceFirst("^(~|\\$HOME)(?=/)", home)).toAbsolutePath();
    if (!Files.isRegularFile(key)) {
      throw Text.invalid("the key", name, "a file on this machine");
    }
    return key.toString();
  }
}
