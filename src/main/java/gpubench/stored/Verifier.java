package gpubench.stored;

import gpubench.BenchException;
import gpubench.hash.Sha256;
import gpubench.result.Description;
import gpubench.result.FigureCheck;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.text.Markdown;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.UnixLineEndingInputStream;

/** Finds what is damaged, missing, extra or inconsistent in a stored run. */
public final class Verifier {
  public static final String CHECKSUMS = "SHA256SUMS";
  public static final String ROW = "row.md";

  private static final int MOST_TEXT_BYTES = 256 << 10;
  private static final Pattern CHECKSUM_LINE =
      Pattern.compile("(\\p{XDigit}{64}) [ *](?:\\./)?(.+)");

  private final StoredRun run;
  private final Set<String> faults = new LinkedHashSet<>();

  private Verifier(StoredRun run) {
    this.run = run;
  }

  /** Lists every fault. It refuses a file that is no run, and an intact run of a newer schema. */
  public static List<String> faults(StoredRun run) {
    Verifier verifier = new Verifier(run);
    if (!run.isLone()) {
      verifier.checkFiles();
    }
    verifier.checkFigures();
    return verifier.faults.stream().map(Text::oneLine).toList();
  }

  /** Checks only the files that the checksums list, as a study's do. */
  public static List<String> faultsOfListedFiles(StoredRun files) {
    Verifier verifier = new Verifier(files);
    verifier.checkListedFiles();
    return verifier.faults.stream().map(Text::oneLine).toList();
  }

  /** Returns what sha256sum prints for those files, in the map's order. */
  public static String checksums(Map<String, byte[]> contentByName) {
    return contentByName.entrySet().stream()
        .map(file -> Sha256.hex(file.getValue()) + "  " + file.getKey() + "\n")
        .collect(Collectors.joining());
  }

  private void checkFiles() {
    Set<String> listed = checkListedFiles();
    run.names().stream()
        .filter(name -> !listed.contains(name) && !Runs.isLeftByATool(name))
        .forEach(name -> faults.add(name + " is extra: " + CHECKSUMS + " does not list it"));
  }

  /** Returns the names that are accounted for. */
  private Set<String> checkListedFiles() {
    if (!run.names().contains(CHECKSUMS)) {
      faults.add(CHECKSUMS + " is missing, as it is from a run that was killed or still goes on");
      return run.names();
    }
    Set<String> listed = new HashSet<>(Set.of(CHECKSUMS));
    List<String> lines = lines(CHECKSUMS);
    for (int i = 0; i < lines.size(); i++) {
      Matcher line = CHECKSUM_LINE.matcher(lines.get(i));
      if (line.matches()) {
        // A file that is listed over and over is read only once.
        if (listed.add(line.group(2))) {
          checkFile(line.group(2), line.group(1));
        }
      } else if (!lines.get(i).isBlank()) {
        faults.add("line " + (i + 1) + " of " + CHECKSUMS + " is not a checksum");
      }
    }
    return listed;
  }

  private void checkFile(String name, String sha256) {
    if (differs(name, sha256, stream -> stream).orElse(false)) {
      if (differs(
              name,
              sha256,
              stream -> new UnixLineEndingInputStream(new BufferedInputStream(stream), false))
          .orElse(true)) {
        faults.add(name + " differs from its checksum");
      } else {
        faults.add(
            "git or an editor has changed the line endings, so the checksums do not hold. In the"
                + " run's folder, undo that with: sed -i 's/\\r"
                + "$//' * (and for git, add '* -text' to a .gitattributes there)");
      }
    }
  }

  private Optional<Boolean> differs(String name, String sha256, UnaryOperator<InputStream> view) {
    return read(
        name,
        stream -> {
          MessageDigest digest = Sha256.start();
          view.apply(stream)
              .transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
          return !HexFormat.of().formatHex(digest.digest()).equalsIgnoreCase(sha256);
        });
  }

  private void checkFigures() {
    if (!run.isLone() && read(Run.FILE, InputStream::available).isEmpty()) {
      return;
    }
    try {
      for (Run result : run.results()) {
        FigureCheck.faults(result).forEach(fault -> faults.add(Run.FILE + ": " + fault));
        if (result.isComplete() && !run.isLone()) {
          checkRow(result);
        }
      }
    } catch (BenchException e) {
      if (run.isLone() || (faults.isEmpty() && e instanceof ResultReader.NewerSchema)) {
        throw e;
      }
      faults.add(e.getMessage());
    }
  }

  private void checkRow(Run result) {
    List<List<String>> table =
        lines(ROW).stream().filter(line -> !line.isBlank()).map(Markdown::cells).toList();
    if (table.size() != 3 || table.stream().anyMatch(cells -> cells.size() != Row.COLUMNS)) {
      if (run.names().contains(ROW)) {
        faults.add(ROW + " is not one row of " + Row.COLUMNS + " cells under its header");
      }
      return;
    }
    List<Description.Cell> cells = Row.cells(result, result.device().title());
    for (int i = 0; i < Row.COLUMNS; i++) {
      String heading = table.getFirst().get(i);
      String cell = table.getLast().get(i);
      String derived = Text.oneLine(cells.get(i).text()).strip();
      // The first release did not mark a doubtful rate.
      if (result.rate().map(Rate::checkedBy).isEmpty() && !cell.contains(Rate.DOUBTFUL)) {
        derived = derived.replace(Rate.DOUBTFUL, "");
      }
      String derivedHeading = Text.oneLine(cells.get(i).heading()).strip();
      // Earlier files lack the pack's title before a heading. A label may stand before the card.
      // Earlier files also gave a hash with no dataset the size 0.
      if (!heading.replace("Mhash/s at 0 MiB (", "Mhash/s (").endsWith(derivedHeading)) {
        faults.add(
            String.format(
                "%s has the heading '%s', but %s gives '%s'",
                ROW, heading, Run.FILE, derivedHeading));
      }
      if (i == 0
          ? !cell.contains(derived) || !cell.endsWith(Row.doubtsOf(result))
          : !cell.equals(derived)) {
        faults.add(
            String.format(
                "%s has '%s' under '%s', but %s gives '%s'",
                ROW, cell, heading, Run.FILE, derived + (i == 0 ? Row.doubtsOf(result) : "")));
      }
    }
  }

  private List<String> lines(String name) {
    return read(name, stream -> stream.readNBytes(MOST_TEXT_BYTES))
        .map(bytes -> SavedText.decode(bytes).lines().toList())
        .orElse(List.of());
  }

  private <T> Optional<T> read(String name, IOFunction<InputStream, T> reading) {
    try {
      return Optional.of(run.read(name, reading));
    } catch (BenchException e) {
      faults.add(run.names().contains(name) ? e.getMessage() : name + " is missing");
      return Optional.empty();
    }
  }
}
