package gpubench.fleet;

import gpubench.fleet.SshConnection.SshAddress;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.SavedText;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the file that --hosts names, which has one {@link HostLine} a line. */
public final class HostsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_LABEL = 200;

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

  /** One line of a hosts file, without its comment. The label is empty if the line gives none. */
  record HostLine(SshAddress address, String label) {
    HostLine {
      if (label.matches("(.*\\s)?\\p{Pd}[pil]\\s+\\S.*")) {
        throw Text.invalid(
            "the label",
            label,
            "without ssh's options. Put them before it, with a plain hyphen: ssh user@host -p PORT"
                + " label");
      }
    }
  }

  private HostsFile() {}

  /** Throws one error that lists every faulty line. {@code prefix} goes before each label. */
  public static List<FleetPlan.Machine> read(Path file, String prefix, Consumer<String> warnings) {
    List<FleetPlan.Machine> targets = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    Map<String, Integer> lineByLabel = new HashMap<>();
    List<String> lines = text(file).lines().toList();
    for (int number = 1; number <= lines.size(); number++) {
      // A line copied from a web page may have other spaces than it shows.
      String line =
          lines
              .get(number - 1)
              .replaceAll("[\\p{Zs}\\t]", " ")
              .replaceAll("[\\u200B\\uFEFF]", "")
              // The remote run would refuse this mark of a byte that was not UTF-8.
              .replace('\uFFFD', '_')
              .replaceFirst("(?s)(^| )#.*", "")
              .strip();
      if (line.isEmpty()) {
        continue;
      }
      String place = file + ", line " + number + ": ";
      try {
        HostLine host = parse(line);
        String label = host.label().isEmpty() ? host.address().defaultLabel() : host.label();
        if (label.length() > MAX_LABEL) {
          throw Text.invalid("the label", label, "at most " + MAX_LABEL + " characters");
        }
        Integer earlier = lineByLabel.putIfAbsent(label, number);
        if (earlier != null) {
          String fix = ". Give it one of its own, or remove it";
          throw Text.invalid("the label", label, "other than that of line " + earlier + fix);
        }
        if (line.matches("[^\\s/]*[^:]:\\d{2,5}( .*)?") && host.address().port() == null) {
          String hint = "' is taken as a label, and not as a port. For a port, write ssh://";
          warnings.accept(Text.oneLine(place + "'" + label + hint + line));
        }
        targets.add(new FleetPlan.Machine(prefix + label, host.address(), null));
      } catch (BenchException | InvalidPathException e) {
        faults.add(Text.oneLine(place + e.getMessage()));
      }
    }
    if (faults.isEmpty() && targets.isEmpty()) {
      faults.add(file + " names no host. Write one a line, such as root@203.0.113.7.");
    }
    if (!faults.isEmpty()) {
      throw new BadInputException(String.join("\n", faults));
    }
    return targets;
  }

  private static String text(Path file) {
    try (InputStream stream = Files.newInputStream(file)) {
      byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("It has over 1 MiB");
      }
      return SavedText.decode(bytes);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot read " + file, e, "Give --hosts a text file with one host a line.");
    }
  }

  static HostLine parse(String line) {
    if (line.matches("(\\$\\s+)?ssh\\s.*")) {
      return ofCommand(line.substring(line.indexOf("ssh") + "ssh".length()));
    }
    Matcher url = URL.matcher(line);
    if (url.matches()) {
      Integer port = url.group(2) == null ? null : port(url.group(2));
      return new HostLine(
          SshAddress.of(url.group(1), port), Objects.toString(url.group(3), "").strip());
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
        : new HostLine(SshAddress.of(plain.group(1), null), label);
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
        String flag = word.substring(0, 2);
        if (flag.equals("-p")) {
          port = port(value);
        } else if (flag.equals("-i")) {
          keys.add(key(value));
        } else if (flag.equals("-l")) {
          user = value + "@";
        } else if (!flag.matches("-[LRD]")
            && !(flag.equals("-o") && IGNORED_SETTINGS.matcher(value).matches())) {
          String wanted = "-p, -i or -l. Put any other in a file for --ssh-config";
          throw Text.invalid("the option", flag + " " + value, wanted);
        }
      }
    }
    if (plain.isEmpty()) {
      throw Text.invalid("the command", arguments.strip(), "one that names a host");
    }
    String destination = plain.removeFirst();
    String withUser = destination.contains("@") ? destination : user + destination;
    SshAddress named =
        destination.startsWith("ssh://")
            ? parse(destination).address()
            : SshAddress.of(withUser, null);
    port = port != null ? port : named.port();
    return new HostLine(
        new SshAddress(named.user(), named.host(), port, keys), String.join(" ", plain));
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
