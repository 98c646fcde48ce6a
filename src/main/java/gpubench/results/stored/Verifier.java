package gpubench.results.stored;

import static gpubench.results.stored.StoredFolder.CHECKSUMS;
import static gpubench.results.stored.StoredFolder.ROW;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.results.FigureCheck;
import gpubench.results.Run;
import gpubench.system.Sha256;
import gpubench.system.error.BenchException;
import gpubench.text.Markdown;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.UnixLineEndingInputStream;

/**
 * Finds what is damaged, missing, extra or inconsistent in one stored folder. The files of its
 * inner folders are left to a check of each of those.
 */
public final class Verifier {
  private static final int MOST_TEXT_BYTES = 1 << 20;
  private static final Pattern CHECKSUM_LINE =
      Pattern.compile("(\\p{XDigit}{64}) [ *](?:\\./)?(.+)");

  // A study's runs leave these beside their folders, for the user to edit.
  private static final Pattern LEFT_BY_A_STUDYS_RUNS =
      Pattern.compile("(?s)(repeat/)?(results\\.md.*|failed-program-.*)");

  private final StoredFolder folder;
  private final Set<String> faults = new LinkedHashSet<>();

  private Verifier(StoredFolder folder) {
    this.folder = folder;
  }

  /** Lists every fault. It refuses a file that is no run, and an intact run of a newer schema. */
  public static List<String> faults(StoredFolder folder) {
    Verifier verifier = new Verifier(folder);
    if (folder.kind() == FolderKind.RUN) {
      verifier.checkRun();
    } else {
      verifier.checkOtherKind();
    }
    return verifier.faults.stream().map(Text::oneLine).toList();
  }

  /** Says what {@link #faults} looks at in that folder. */
  public static String scope(StoredFolder folder) {
    if (folder.isLone()) {
      return "the figures alone, since it has no folder";
    }
    if (!folder.names().contains(CHECKSUMS)) {
      return "readable, but from a gpubench that gave it no checksums";
    }
    return folder.kind().holdsOthers()
        ? "the " + folder.kind().noun + "'s own files"
        : folder.names().size() + " files";
  }

  /** Returns the names in a directory's SHA256SUMS, or none if it has no such file. */
  static Set<String> namesListedIn(Directory directory) {
    try (InputStream stream = directory.open(CHECKSUMS)) {
      return SavedText.decode(stream.readNBytes(MOST_TEXT_BYTES))
          .lines()
          .map(CHECKSUM_LINE::matcher)
          .filter(Matcher::matches)
          .map(line -> line.group(2))
          .collect(Collectors.toSet());
    } catch (IOException _) {
      return Set.of();
    }
  }

  /**
   * Returns the paths of the inner folders that are gone, although SHA256SUMS or a fleet's
   * status.json lists them.
   */
  static Set<String> lostInnerFolders(StoredFolder folder) {
    Set<String> lost = new TreeSet<>();
    for (String name : new Verifier(folder).listedChecksums().keySet()) {
      if (name.endsWith("/" + CHECKSUMS)) {
        lost.add(name.substring(0, name.length() - CHECKSUMS.length()));
      }
    }
    lost.removeAll(folder.inner().keySet());
    lost.addAll(lostRunsOfHosts(folder));
    return lost;
  }

  /**
   * Returns the paths of the runs that a fleet's status.json lists as fetched and verified, but
   * whose folders are gone. The checksums cannot always show such a loss, because resuming a fleet
   * rewrites them from the files that are left.
   */
  private static List<String> lostRunsOfHosts(StoredFolder folder) {
    List<String> lost = new ArrayList<>();
    for (JsonNode host : folder.status().path("hosts")) {
      for (JsonNode run : host.path("sound_runs")) {
        String path = host.path("folder").asText() + "/" + run.asText() + "/";
        if (folder.names().subSet(path, path + Character.MAX_VALUE).isEmpty()) {
          lost.add(path);
        }
      }
    }
    return lost;
  }

  private void checkRun() {
    if (!folder.isLone()) {
      checkFiles(true);
    }
    checkFigures();
  }

  private void checkOtherKind() {
    // Where the status cannot be read, any checksums still say what else is wrong.
    boolean full = false;
    try {
      full = folder.hasFullChecksums();
      // Each of these calls throws if its file cannot be read.
      folder.json(folder.kind().mainFile);
      if (folder.kind() == FolderKind.MEMORY) {
        folder.memoryMap();
      } else if (folder.kind() == FolderKind.STUDY) {
        folder.pointsWithoutAFolder();
      }
      lostRunsOfHosts(folder).forEach(path -> faults.add(path + " is missing"));
    } catch (BenchException e) {
      faults.add(e.getMessage());
    }
    if (full || folder.kind() == FolderKind.STUDY || folder.names().contains(CHECKSUMS)) {
      checkFiles(full);
    }
  }

  private void checkFiles(boolean extraFilesAreFaults) {
    if (!folder.names().contains(CHECKSUMS)) {
      faults.add(
          String.format(
              "%s is missing. The %s may have been killed, or may still be running%s",
              CHECKSUMS,
              folder.kind().noun,
              folder.kind().holdsOthers()
                  ? ". 'gpubench " + folder.kind().noun + " --resume' finishes a killed one"
                  : ""));
      return;
    }
    Map<String, String> listed = listedChecksums();
    listed.forEach(this::checkFile);
    if (extraFilesAreFaults) {
      checkForExtraFiles(listed.keySet());
    }
  }

  private void checkForExtraFiles(Set<String> listed) {
    Set<String> accountedFor = new HashSet<>(listed);
    // An inner folder's files are checked when that folder is verified. Only its SHA256SUMS must be
    // listed here.
    folder
        .inner()
        .forEach(
            (path, inner) ->
                inner.names().stream()
                    .filter(name -> !name.equals(CHECKSUMS))
                    .forEach(name -> accountedFor.add(path + name)));
    for (String name : folder.names()) {
      boolean isTheUsers =
          folder.kind() == FolderKind.STUDY && LEFT_BY_A_STUDYS_RUNS.matcher(name).matches();
      if (!accountedFor.contains(name) && !name.equals(CHECKSUMS) && !isTheUsers) {
        faults.add(name + " is extra: " + CHECKSUMS + " does not list it");
      }
    }
  }

  /** Returns the checksums by file name. A file that is listed over and over counts once. */
  private Map<String, String> listedChecksums() {
    Map<String, String> listed = new LinkedHashMap<>();
    List<String> lines = lines(CHECKSUMS);
    for (int i = 0; i < lines.size(); i++) {
      Matcher line = CHECKSUM_LINE.matcher(lines.get(i));
      if (line.matches()) {
        listed.putIfAbsent(line.group(2), line.group(1));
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
            "git or an editor has changed the line endings, so the checksums do not hold. In that"
                + " folder, undo the change with: find . -type f ! -path '*/.*' -exec sed -i"
                + " 's/\\r$//' {} + (and for git, add '* -text' to a .gitattributes there)");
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
    if (!folder.isLone() && read(Run.FILE, InputStream::available).isEmpty()) {
      return;
    }
    try {
      for (Run result : folder.results()) {
        FigureCheck.faults(result).forEach(fault -> faults.add(Run.FILE + ": " + fault));
        if (result.isComplete() && !folder.isLone()) {
          checkRow(result);
        }
      }
    } catch (BenchException e) {
      if (folder.isLone() || (faults.isEmpty() && e instanceof ResultReader.NewerSchema)) {
        throw e;
      }
      faults.add(e.getMessage());
    }
  }

  private void checkRow(Run result) {
    List<List<String>> table =
        lines(ROW).stream().filter(line -> !line.isBlank()).map(Markdown::cells).toList();
    if (table.size() != 3 || table.stream().anyMatch(cells -> cells.size() != ResultsRow.COLUMNS)) {
      if (folder.names().contains(ROW)) {
        faults.add(ROW + " is not one row of " + ResultsRow.COLUMNS + " cells under its header");
      }
      return;
    }
    List<ResultsRow.Cell> cells = ResultsRow.cells(result, result.device().title());
    for (int i = 0; i < ResultsRow.COLUMNS; i++) {
      String heading = table.getFirst().get(i);
      String cell = table.getLast().get(i);
      String derived = Text.oneLine(cells.get(i).text()).strip();
      String derivedHeading = Text.oneLine(cells.get(i).heading()).strip();
      if (!Migration.isSameHeading(heading, derivedHeading, result)) {
        faults.add(
            String.format(
                "%s has the heading '%s', but %s gives '%s'",
                ROW, heading, Run.FILE, derivedHeading));
      }
      // A label may stand before the card.
      if (i == 0
          ? !cell.contains(derived) || !cell.endsWith(result.loweredRatesInBrief())
          : !Migration.isSameCell(cell, derived, result)) {
        faults.add(
            String.format(
                "%s has '%s' under '%s', but %s gives '%s'",
                ROW,
                cell,
                heading,
                Run.FILE,
                derived + (i == 0 ? result.loweredRatesInBrief() : "")));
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
      return Optional.of(folder.read(name, reading));
    } catch (BenchException e) {
      faults.add(folder.names().contains(name) ? e.getMessage() : name + " is missing");
      return Optional.empty();
    }
  }
}
