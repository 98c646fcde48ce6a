package gpubench.run.step;

import gpubench.device.DeviceInfo;
import gpubench.device.Installations;
import gpubench.device.LaunchLength;
import gpubench.pack.recipe.Role;
import gpubench.results.Tuning;
import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.system.Version;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets a quick run skip a search that another quick run has made within a day, with the same pack,
 * size, device, driver and build of gpubench. The variant that won is gated like any other.
 *
 * <p>A run takes a tuning out of the folder, and puts it back only once all its rates have been
 * measured. So a variant that makes a run fail is searched for again. The folder is only a cache,
 * and a file that cannot be read or written costs nothing but the search.
 */
final class RememberedTunings {
  private static final String VARIABLE = "GPUBENCH_TUNING_DIR";
  private static final Duration LIFETIME = Duration.ofDays(1);

  private final RunPlan plan;
  private final DeviceInfo device;
  private final Instant started;
  private final @Nullable Path folder;
  private final Map<Role, Tuning> toKeep = new HashMap<>();

  RememberedTunings(
      RunPlan plan, DeviceInfo device, Instant started, Map<String, String> environment) {
    this.plan = plan;
    this.device = device;
    this.started = started;
    Installations machine = new Installations(environment, Path.of("/"));
    Optional<Path> usual = machine.cacheFolder().map(cache -> cache.resolve("gpubench/tunings"));
    // The points of a study are compared with each other, so all of them search.
    boolean applies =
        plan.tuning().quick() && plan.tuning().givenSeconds() == null && plan.study() == null;
    folder = applies ? machine.variable(VARIABLE).map(Path::of).or(() -> usual).orElse(null) : null;
  }

  /** Takes out the earlier search for that kernel, if there is one that still holds. */
  Optional<Tuning> take(Role role) {
    if (folder == null) {
      return Optional.empty();
    }
    try {
      Path file = folder.resolve(fileName(role));
      String text = Files.readString(file);
      Files.delete(file);
      Tuning tuning = Json.value(Json.parse(text), Tuning.class);
      Instant searched = Instant.parse(String.valueOf(tuning.rememberedFrom()));
      boolean recent = !searched.isAfter(started) && searched.plus(LIFETIME).isAfter(started);
      // This throws if the file names a shape or a setting that the pack does not have.
      plan.pack().shapeFor(device.features(), null, tuning.winner(), file.toString());
      return recent ? Optional.of(tuning) : Optional.empty();
    } catch (IOException | RuntimeException _) {
      // The file is missing or damaged.
      return Optional.empty();
    }
  }

  /**
   * Notes a tuning for {@link #save}, unless a candidate failed, which a new search should retry.
   */
  void add(Role role, Tuning tuning) {
    if (tuning.candidates().stream().allMatch(candidate -> candidate.dropped() == null)) {
      toKeep.put(role, tuning.rememberedFrom() == null ? tuning.madeBy(started) : tuning);
    }
  }

  /** Writes the tunings of a run that has gone well, and deletes those that have expired. */
  void save() {
    if (folder == null || toKeep.isEmpty()) {
      return;
    }
    try {
      Files.createDirectories(folder);
      for (Path file : Folders.list(folder, "tuning-*.json")) {
        if (Files.getLastModifiedTime(file).toInstant().plus(LIFETIME).isBefore(started)) {
          Files.delete(file);
        }
      }
      for (Map.Entry<Role, Tuning> each : toKeep.entrySet()) {
        byte[] json = Json.pretty(each.getValue()).getBytes(StandardCharsets.UTF_8);
        Folders.replaceFile(folder.resolve(fileName(each.getKey())), json);
      }
    } catch (IOException _) {
      // The next run searches again.
    }
  }

  private String fileName(Role role) {
    List<Object> conditions =
        List.of(
            plan.pack().sha256(),
            role.name(),
            plan.datasetMib(),
            device,
            plan.target(),
            LaunchLength.targetNanos(),
            Version.current());
    return "tuning-"
        + Sha256.hex(Json.pretty(conditions).getBytes(StandardCharsets.UTF_8))
        + ".json";
  }
}
