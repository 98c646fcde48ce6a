package gpubench.results.stored;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Brings a result.json of an early release up to date as it is read, by filling in what can be
 * inferred. It also recognises the rows that such a release wrote. All releases so far have written
 * schema 1, so each rule recognises an early file by a missing field. A current file is left as it
 * is.
 */
public final class Migration {
  /** The length of a launch before it became an option. */
  private static final int EARLY_LAUNCH_MS = 220;

  private Migration() {}

  /** Changes the document in place, and returns it. Fields of a wrong type are left alone. */
  public static ObjectNode upgrade(ObjectNode run) {
    run.putIfAbsent("doubts", run.arrayNode());
    addIfAbsent(run.path("options"), "launch_ms", EARLY_LAUNCH_MS);
    for (JsonNode pack : List.of(run.path("pack"), run.path("pack2"))) {
      addIfAbsent(pack, "title", pack.get("name"));
    }
    addValuesOfSet(run.at("/options/study"), run.at("/pack/title").asText());
    // A knee used to be found from the sizes of the sweep alone.
    if (run.path("knee").has("fall")) {
      addIfAbsent(run.path("knee"), "sizes_mib", measuredSizes(run.path("sweep")));
    }
    if (!run.hasNonNull("in_cache")) {
      run.set("in_cache", Json.tree(Outcome.ofSkipped("this release did not measure it")));
      // For a GPU on OpenCL, that release stored the size of the L1 cache instead of the L2 cache.
      if (run.get("device") instanceof ObjectNode device
          && device.path("lane").asText().equals("opencl")
          && device.path("kind").asText().equals("gpu")) {
        device.put("cache_kib", 0);
      }
    }
    for (JsonNode rate : run.findParents("wall_mhash_per_s")) {
      if (!rate.has("checked_by") && !rate.has("unverified")) {
        JsonNode ceiling = rate.equals(run.get("raw")) ? run.path("ceiling") : rate.path("ceiling");
        addIfAbsent(rate, "doubtful", whyDoubtful(rate, ceiling));
      }
    }
    return run;
  }

  /** Whether some release wrote {@code stored} as the heading that is now {@code current}. */
  static boolean isSameHeading(String stored, String current, Run run) {
    if (run.pack().hashId() == null) {
      // The file had no titles of packs, so the row's title may have marks that the file lacks.
      current = current.replaceFirst("^(?!inline ).* (?=Mhash/s)", "");
    }
    // A hash without a dataset used to be given the size 0.
    return stored.replace("Mhash/s at 0 MiB (", "Mhash/s (").endsWith(current);
  }

  /** Whether some release wrote {@code stored} as the cell that is now {@code current}. */
  static boolean isSameCell(String stored, String current, Run run) {
    boolean beforeMarks = run.rate().map(rate -> rate.checks().checkedBy()).isEmpty();
    return stored.equals(current)
        || (beforeMarks && stored.equals(current.replace(Rate.DOUBTFUL, "")));
  }

  /** Early studies kept the values of --set only in the pack's title, as "h (a=1, b=2)". */
  private static void addValuesOfSet(JsonNode study, String title) {
    if (study instanceof ObjectNode point && !point.has("set")) {
      ObjectNode set = point.putObject("set");
      Matcher listed = Pattern.compile(" \\((\\w+=.*?)\\)(?: \\(resized\\))?$").matcher(title);
      if (listed.find()) {
        for (String assignment : listed.group(1).split(", (?=\\w+=)", -1)) {
          String[] nameAndValue = assignment.split("=", 2);
          set.put(nameAndValue[0], nameAndValue[1]);
        }
      }
      point.path("parameters").fieldNames().forEachRemaining(set::remove);
    }
  }

  private static List<JsonNode> measuredSizes(JsonNode sweep) {
    return sweep
        .valueStream()
        .filter(point -> point.has("mhash_per_s") && point.has("dataset_mib"))
        .map(point -> point.get("dataset_mib"))
        .toList();
  }

  /** Judges a rate by its wall clock and its ceiling, which the first release did not do. */
  private static @Nullable String whyDoubtful(JsonNode rate, JsonNode ceiling) {
    double wallRate = rate.path("wall_mhash_per_s").asDouble();
    double wallSeconds = wallRate > 0 ? rate.path("hashes").asDouble() / 1e6 / wallRate : 0;
    double seconds = rate.path("seconds").asDouble() + rate.path("message_seconds").asDouble();
    if (wallSeconds > 2 * seconds + 1 + rate.path("batches").asDouble() / 1e3) {
      return "the wall clock gives " + Text.rate(wallRate) + " Mhash/s";
    }
    double fraction = ceiling.path("fraction").asDouble();
    boolean beaten = ceiling.path("beaten").asBoolean() && Double.isFinite(fraction);
    return Ceiling.contradiction(fraction, beaten).orElse(null);
  }

  private static void addIfAbsent(JsonNode parent, String field, @Nullable Object value) {
    if (value != null && parent instanceof ObjectNode object && !object.hasNonNull(field)) {
      object.set(field, Json.tree(value));
    }
  }
}
