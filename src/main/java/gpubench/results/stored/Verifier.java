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
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  /** Lists every fault. Throws for a lone file that is no run, and for a run of a newer schema. */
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
      String text = SavedText.decode(stream.readNBytes(MOST_TEXT_BYTES));
      return checksumsIn(text.lines().toList(), _ -> {}).keySet();
    } catch (IOException _) {
      return Set.of();
    }
  }

  /** Returns the paths of inner folders that SHA256SUMS or status.json lists, but are gone. */
  static Set<String> lostInnerFolders(StoredFolder folder) {
    Set<String> lost = new TreeSet<>();
    for (String name : checksumsIn(new Verifier(folder).lines(CHECKSUMS), _ -> {}).keySet()) {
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

  private void checkOtherKind() {
    // Even if the status cannot be read, the checksums may show what else is wrong.
    boolean full = false;
    try {
      full = folder.hasFullChecksums();
      // Each of these calls throws if its file cannot be read.
      folder.json(folder.kind().mainFile);
      if (folder.kind() == FolderKind.MEMORY) {
        folder.memoryMap();
      } else if (folder.kind() == FolderKind.HEALTH) {
        folder.health();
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
      String noun = folder.kind().noun;
      String fault =
          CHECKSUMS + " is missing. The " + noun + " may have been killed, or may still be running";
      String advice = ". 'gpubench " + noun + " --resume' finishes a killed one";
      faults.add(folder.kind().holdsOthers() ? fault + advice : fault);
      return;
    }
    Map<String, String> listed = checksumsIn(lines(CHECKSUMS), faults::add);
    listed.forEach(this::checkFile);
    if (extraFilesAreFaults) {
      checkForExtraFiles(listed.keySet());
    }
  }

  private void checkForExtraFiles(Set<String> listed) {
    Set<String> accountedFor = new HashSet<>(listed);
    // An inner folder's files are checked when that folder is verified. Only its SHA256SUMS must be
    // listed here.
    for (Map.Entry<String, StoredFolder> inner : folder.inner().entrySet()) {
      Set<String> names = new HashSet<>(inner.getValue().names());
      names.remove(CHECKSUMS);
      names.forEach(name -> accountedFor.add(inner.getKey() + name));
    }
    for (String name : folder.names()) {
      boolean isTheUsers =
          folder.kind() == FolderKind.STUDY && LEFT_BY_A_STUDYS_RUNS.matcher(name).matches();
      if (!accountedFor.contains(name) && !name.equals(CHECKSUMS) && !isTheUsers) {
        faults.add(name + " is extra: " + CHECKSUMS + " does not list it");
      }
    }
  }

  /** Returns the checksums by file name. A file that is listed over and over counts once. */
  private static Map<String, String> checksumsIn(List<String> lines, Consumer<String> faults) {
    Map<String, String> listed = new LinkedHashMap<>();

    for (int i = 0; i < lines.size(); i++) {
      Matcher line = CHECKSUM_LINE.matcher(lines.get(i));
      if (line.matches()) {
        listed.putIfAbsent(line.group(2), line.group(1));
      } else if (!lines.get(i).isBlank()) {
        faults.accept("line " + (i + 1) + " of " + CHECKSUMS + " is not a checksum");
      }
    }
    return listed;
  }

  private void checkFile(String name, String sha256) {
    String actual = read(name, Verifier::sha256).orElse(null);
    if (actual == null || actual.equalsIgnoreCase(sha256)) {
      return;
    }
    if (read(name, Verifier::sha256WithUnixLines).filter(sha256::equalsIgnoreCase).isPresent()) {
      faults.add(
          "git or an editor has changed the line endings, so the checksums do not hold. In that"
              + " folder, undo the change with: find . -type f ! -path '*/.*' -exec sed -i"
              + " 's/\\r$//' {} + (and for git, add '* -text' to a .gitattributes there)");
    } else {
      faults.add(name + " differs from its checksum");
    }
  }

  private static String sha256(InputStream stream) throws IOException {
    MessageDigest digest = Sha256.start();
    stream.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return HexFormat.of().formatHex(digest.digest());
  }

  private static String sha256WithUnixLines(InputStream stream) throws IOException {
    return sha256(new UnixLineEndingInputStream(new BufferedInputStream(stream), false));
  }

  private void checkRun() {
    if (!folder.isLone()) {
      checkFiles(true);
      if (read(Run.FILE, InputStream::available).isEmpty()) {
        return;
      }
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
      String derivedHeading = Text.oneLine(cells.get(i).heading()).strip();
      if (!Migration.isSameHeading(heading, derivedHeading, result)) {
        rowDiffers("the heading '" + heading + "'", derivedHeading);
      }
      String cell = table.getLast().get(i);
      String derived = Text.oneLine(cells.get(i).text()).strip();
      // The first cell has the card between any label and any doubts.
      String doubts = i == 0 ? result.loweredRatesInBrief() : "";
      boolean isTheCard = i == 0 && cell.contains(derived) && cell.endsWith(doubts);
      if (!isTheCard && !Migration.isSameCell(cell, derived + doubts, result)) {
        rowDiffers("'" + cell + "' under '" + heading + "'", derived + doubts);
      }
    }
  }

  private void rowDiffers(String stored, String derived) {
    faults.add(ROW + " has " + stored + ", but " + Run.FILE + " gives '" + derived + "'");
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
