package gpubench.fleet;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the file that --hosts names, which has one {@link HostLine} a line. */
public final class HostsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_LABEL = 200;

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
        HostLine host = HostLine.parse(line);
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
    if (!faults.isEmpty() || targets.isEmpty()) {
      throw new BadInputException(
          faults.isEmpty()
              ? file + " names no host. Write one a line, such as root@203.0.113.7."
              : String.join("\n", faults));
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
}
