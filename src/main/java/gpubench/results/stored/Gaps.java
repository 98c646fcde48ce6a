package gpubench.results.stored;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.health.Health;
import gpubench.results.stored.Runs.LoadedRun;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How far a stored folder's work got, and what it was to measure but has no figure for. A gap does
 * not mean damage: the folder may be exactly as gpubench wrote it.
 *
 * @param status as "status complete" or "2 of 6 points measured"
 * @param sentences one for each gap. The gaps of an inner run's own steps are left to that run.
 */
public record Gaps(String status, List<String> sentences) {
  private static final String UNFINISHED_OLDER_STUDY =
      "the study is unfinished, since it has no repeat of its first point. The gpubench that ran"
          + " it did not store which points were left.";

  public Gaps {
    status = Text.oneLine(status);
    sentences = sentences.stream().map(Text::oneLine).distinct().toList();
  }

  public static Gaps of(StoredFolder folder) {
    return switch (folder.kind()) {
      case RUN -> {
        List<Run> runs = folder.results();
        List<String> missing = runs.stream().flatMap(run -> run.missingFigures().stream()).toList();
        yield new Gaps("status " + runs.getFirst().status(), missing);
      }
      case STUDY -> ofStudy(folder);
      case MEMORY -> {
        MemoryMapFile map = folder.memoryMap();
        yield new Gaps("status " + map.status(), map.missingFigures());
      }
      case HEALTH -> {
        Health health = folder.health();
        String status = "status " + health.status() + ", verdict " + health.verdictInWords();
        yield new Gaps(status, health.verdict() == null ? List.of(health.conclusion()) : List.of());
      }
      case FLEET -> ofFleet(folder);
    };
  }

  /** Returns the gaps that a table of the folder's runs would not show. */
  static List<String> withoutARow(StoredFolder folder) {
    List<String> gaps = new ArrayList<>();
    if (folder.kind() == FolderKind.FLEET) {
      gaps.addAll(ofFleet(folder).sentences);
    } else if (folder.kind() == FolderKind.STUDY
        && !folder.hasFullChecksums()
        && ofStudy(folder).sentences.contains(UNFINISHED_OLDER_STUDY)) {
      gaps.add(UNFINISHED_OLDER_STUDY);
    }
    if (folder.kind().holdsOthers()) {
      Verifier.lostInnerFolders(folder)
          .forEach(path -> gaps.add("the folder " + Text.oneLine(path) + " has been lost."));
    }
    return gaps;
  }

  private static Gaps ofStudy(StoredFolder study) {
    List<LoadedRun> runs = new ArrayList<>();
    List<String> sentences = new ArrayList<>();
    int points = 0;
    for (Map.Entry<String, StoredFolder> inner : study.inner().entrySet()) {
      try {
        List<Run> results = inner.getValue().results();
        results.forEach(run -> runs.add(new LoadedRun(inner.getKey(), run)));
      } catch (BenchException _) {
        sentences.add("the run in " + inner.getKey() + " cannot be read.");
        points += inner.getKey().startsWith(StoredFolder.REPEAT) ? 0 : 1;
      }
    }
    study.pointsWithoutAFolder().forEach(standIn -> runs.add(new LoadedRun("", standIn)));
    int measured = 0;
    boolean repeated = false;
    boolean severalCards = runs.stream().map(run -> run.result().label()).distinct().count() > 1;
    for (LoadedRun loaded : Runs.withoutOutdatedStandIns(runs)) {
      Run run = loaded.result();
      if (StudyPoint.of(run).map(StudyPoint::repeat).orElse(false)) {
        repeated |= run.isComplete();
        continue;
      }
      points++;
      if (run.isComplete()) {
        measured++;
      } else {
        sentences.add(
            run.title() + (severalCards ? " on " + run.label() : "") + ": " + run.endInWords());
      }
    }
    if (study.hasFullChecksums()) {
      if (!repeated && measured > 0) {
        sentences.add("the first point was not measured again, so the drift is unknown.");
      }
      return new Gaps(
          measured + " of " + Text.count(points, "point", "points") + " measured", sentences);
    }
    if (!repeated) {
      sentences.add(UNFINISHED_OLDER_STUDY);
    }
    return new Gaps(Text.count(measured, "point", "points") + " measured", sentences);
  }

  private static Gaps ofFleet(StoredFolder fleet) {
    JsonNode hosts = fleet.status().path("hosts");
    List<String> sentences = new ArrayList<>();
    int finished = 0;
    for (JsonNode host : hosts) {
      String state = host.path("state").asText();
      String reason = host.path("reason").asText();
      if (state.equals("finished")) {
        finished++;
      } else {
        String why = state + (reason.isEmpty() ? "" : ": " + reason);
        sentences.add("host " + host.path("label").asText() + " did not finish (" + why + ").");
      }
    }
    return new Gaps(
        finished + " of " + Text.count(hosts.size(), "host", "hosts") + " finished", sentences);
  }
}
