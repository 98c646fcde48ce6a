package gpubench.results.stored;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.system.Version;
import gpubench.text.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A study's status.json, which tells its readers about the points that have no run folder.
 *
 * <p>Such a point was not reached, or failed before its run began. It is stored as a
 * <i>stand-in</i>: a result with the status "not-run" or "failed" and no figures. Reports then give
 * it a row like any other point's.
 */
public final class StudyStatus {
  public static final String RUNNING = "running";
  public static final String INTERRUPTED = "interrupted";
  public static final String ENDED = "ended";

  /** The subfolder for the repeat of the first point. */
  public static final String REPEAT = "repeat/";

  static final String WITHOUT_A_FOLDER = "points_without_a_folder";

  private StudyStatus() {}

  public static String json(String state, List<Run> standIns) {
    ObjectNode json =
        Json.object().put("gpubench", Version.current().version()).put("state", state);
    ArrayNode points = json.putArray(WITHOUT_A_FOLDER);
    standIns.forEach(standIn -> points.add(standIn.json()));
    return Json.pretty(json);
  }

  /**
   * Leaves out each stand-in whose point has a run among the others. A study that is killed, or
   * read both from an early copy and from a later one, has both.
   */
  static List<Runs.LoadedRun> withoutOutdatedStandIns(List<Runs.LoadedRun> runs) {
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
