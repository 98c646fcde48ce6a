package gpubench.results.stored;

import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.Heap;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Loads the figures of the stored folders that a user names. */
public final class Runs {
  /**
   * One run's figures, and the folder that they came from. The origin is empty for a run that never
   * had a folder.
   */
  public record LoadedRun(String origin, Run result) {
    /** Whether it stands in for a point that has no run. See {@link StoredFolder#studyStatus}. */
    public boolean isStandIn() {
      return origin.isEmpty() && result.options().containsKey(StudyPoint.OPTION);
    }
  }

  /**
   * All that a report shows.
   *
   * @param runs each run once, in the order given, and the stand-ins for a study's other points
   * @param missing a sentence about each thing that should be there but has no row of its own
   */
  public record Contents(
      List<LoadedRun> runs, List<MemoryMapFile> memoryMaps, List<String> missing) {}

  private final Map<Run, LoadedRun> runs = new LinkedHashMap<>();
  private final Set<MemoryMapFile> memoryMaps = new LinkedHashSet<>();
  private final Set<String> missing = new LinkedHashSet<>();
  private final Set<String> absent = new TreeSet<>();
  private final Set<String> unreadable = new TreeSet<>();

  private Runs(List<Path> paths) {
    for (Path path : paths) {
      List<StoredFolder> found = List.of();
      try {
        found = FolderSearch.at(path);
      } catch (BenchException e) {
        (Files.isRegularFile(path) ? unreadable : absent).add(e.getMessage());
      }
      for (StoredFolder folder : found.stream().flatMap(StoredFolder::withInner).toList()) {
        add(folder);
        requireRoom();
      }
    }
  }

  /** Returns each run once, in the order given. Refuses with a line for each faulty file. */
  public static List<LoadedRun> load(List<Path> paths) {
    Runs read = new Runs(paths);
    read.refuse(true);
    List<LoadedRun> loaded = read.runs.values().stream().filter(run -> !run.isStandIn()).toList();
    if (loaded.isEmpty()) {
      throw holdsNoRun(paths);
    }
    return loaded;
  }

  public static LoadedRun loadOne(Path path) {
    List<LoadedRun> runs = load(List.of(path));
    if (runs.size() > 1) {
      throw new BadInputException(
          "%s holds %s runs. Name one run's own folder, such as %s.",
          Text.oneLine(path.toString()), runs.size(), runs.getLast().origin());
    }
    return runs.getFirst();
  }

  /** Lists unreadable results as missing. Refuses if none is readable, or if a path has none. */
  public static Contents loadReadable(List<Path> paths) {
    Runs read = new Runs(paths);
    read.refuse(read.runs.isEmpty() && read.memoryMaps.isEmpty());
    read.unreadable.forEach(why -> read.missing.add("left out: " + why));
    if (read.runs.isEmpty() && read.memoryMaps.isEmpty() && read.missing.isEmpty()) {
      throw holdsNoRun(paths);
    }
    return new Contents(
        withoutOutdatedStandIns(List.copyOf(read.runs.values())),
        List.copyOf(read.memoryMaps),
        List.copyOf(read.missing));
  }

  private static BenchException holdsNoRun(List<Path> paths) {
    return new BadInputException(
        "%s holds no run of a hash. Name a run's folder, result.json or zip.",
        Text.oneLine(paths.getFirst().toString()));
  }

  private void add(StoredFolder folder) {
    try {
      switch (folder.kind()) {
        case RUN -> addRuns(folder.title(), folder.results());
        case STUDY -> addRuns("", folder.pointsWithoutAFolder());
        case MEMORY -> memoryMaps.add(folder.memoryMap());
        case HEALTH, FLEET -> {}
      }
      Gaps.withoutARow(folder).forEach(gap -> missing.add(folder.title() + ": " + gap));
    } catch (BenchException e) {
      unreadable.add(e.getMessage());
    }
  }

  /** Refuses more runs once they take half of the heap, since a report needs the other half. */
  private void requireRoom() {
    // The heap in use includes garbage, so a collection must confirm that it is full.
    if (shareOfTheHeapInUse() > 0.75) {
      System.gc();
      if (shareOfTheHeapInUse() > 0.5) {
        Heap heap = Heap.ofThisProcess();
        String problem = "the first " + runs.size() + " runs already take half of the heap";
        throw heap.tooSmall(problem, 2 * heap.presentMib(), "name fewer runs");
      }
    }
  }

  private static double shareOfTheHeapInUse() {
    Runtime java = Runtime.getRuntime();
    return (double) (java.totalMemory() - java.freeMemory()) / java.maxMemory();
  }

  private void addRuns(String origin, List<Run> results) {
    results.forEach(result -> runs.putIfAbsent(result, new LoadedRun(origin, result)));
  }

  private void refuse(boolean alsoWhatIsUnreadable) {
    Set<String> problems = new TreeSet<>(absent);
    if (alsoWhatIsUnreadable) {
      problems.addAll(unreadable);
    }
    if (!problems.isEmpty()) {
      throw new BadInputException(String.join("\n", problems));
    }
  }

  /**
   * Leaves out each stand-in whose point has a run among the others. A study that is killed, or
   * read both from an early copy and from a later one, has both.
   */
  static List<LoadedRun> withoutOutdatedStandIns(List<LoadedRun> runs) {
    Set<List<Object>> begun = new HashSet<>();
    runs.stream().filter(run -> !run.isStandIn()).forEach(run -> begun.add(pointOf(run.result())));
    return runs.stream()
        .filter(run -> !run.isStandIn() || begun.add(pointOf(run.result())))
        .toList();
  }

  private static List<Object> pointOf(Run run) {
    return StudyPoint.of(run)
        .map(place -> List.<Object>of(place.id(), place.point(), place.repeat(), run.label()))
        .orElse(List.of());
  }
}
