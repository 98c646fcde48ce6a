package gpubench.run.study;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked a study to do. It is stored as study.json, from which --resume reads it and
 * checks that the rest of the study would be measured as its finished points were.
 *
 * @param set the values of --set, which apply to each pack that has the parameter
 * @param vary the values of --vary, likewise
 * @param require the values of --require. The files of earlier releases have none.
 * @param options the arguments of every run, such as "--minutes=2". A flag's last value counts.
 * @param cards the devices on which the study began
 */
public record StudyPlan(
    int format,
    String id,
    List<Source> packs,
    Map<String, String> set,
    Map<String, List<String>> vary,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> require,
    List<String> options,
    List<Card> cards) {
  public static final int FORMAT = 1;

  private static final String KEPT_APART = " Points from before and after lie on separate curves.";

  /**
   * One of the study's packs.
   *
   * @param place a folder's absolute path, or else the name of a built-in pack
   * @param values the values in the suffix of its {@link PackName}
   */
  public record Source(
      String place, String sha256, @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> values) {
    public static Source of(String name, Pack pack, Map<String, String> values) {
      Optional<Path> folder = Packs.folderOf(name).map(path -> path.toAbsolutePath().normalize());
      return new Source(folder.map(Path::toString).orElse(name), pack.sha256(), values);
    }

    /** A built-in pack cannot be restored once a newer gpubench has changed its kernels. */
    Pack unchanged() {
      Pack pack = Packs.find(place, "the study's pack");
      if (!pack.sha256().equals(sha256) && !Packs.hasBuiltInKernels(pack)) {
        throw new BadInputException(
            "pack %s (%s) has changed since the study began, so its points would not be comparable."
                + " Restore it, or start a new study.",
            pack.name(), Text.oneLine(place));
      }
      return pack;
    }
  }

  /** Identifies a device, so that a study is resumed only on the card on which it began. */
  public record Card(String title, @Nullable String uuid) {
    static Card of(DeviceInfo device) {
      return new Card(device.title(), device.uuid());
    }

    @Override
    public String toString() {
      return Text.oneLine(title + (uuid == null ? "" : " " + uuid));
    }
  }

  boolean beganWith(String packSha256) {
    return packs.stream().anyMatch(source -> source.sha256().equals(packSha256));
  }

  StudyPlan on(List<Card> devices) {
    return new StudyPlan(format, id, packs, set, vary, require, options, devices);
  }

  /**
   * Compares a finished point with the run that would be made for it now. A difference that the
   * user can undo is refused. A difference that an upgrade has brought is returned as a warning.
   *
   * <p>A newer gpubench may have changed a built-in pack's kernels, and with them its digest. Such
   * a pack is therefore matched by its name and parameters, which decide the hash that it computes.
   */
  List<String> compare(Run finished, Run planned) {
    if (!finished.measuresTheSameAs(planned) || manifestWasEdited(finished, planned)) {
      throw new BadInputException(
          "pack %s has changed since the study measured %s. Restore it, or start a new study.",
          planned.pack().name(), finished.subject());
    }
    Map<String, String> then = finished.conditions();
    Map<String, String> now = planned.conditions();
    requireSame(then, now, Run.LANE_CONDITION, "--lane ");
    requireSame(then, now, Run.LAUNCH_MS_CONDITION, "GPUBENCH_LAUNCH_MS=");

    List<String> warnings = new ArrayList<>();
    for (String name : then.keySet()) {
      if (!Objects.equals(then.get(name), now.get(name))) {
        String began = "the study began with " + name + " " + then.get(name);
        warnings.add(began + ", and goes on with " + now.get(name) + "." + KEPT_APART);
      }
    }
    String packNow = StudyPoint.of(planned).orElseThrow().packSha256();
    if (packNow != null && !beganWith(packNow)) {
      String change = " has changed with gpubench since the study began, but its hash is the same.";
      warnings.add("the kernel of pack " + planned.pack().name() + change + KEPT_APART);
    }
    return warnings;
  }

  /** Whether a pack in a user's folder has another digest, although its kernels are the same. */
  private boolean manifestWasEdited(Run finished, Run planned) {
    String then = StudyPoint.of(finished).orElseThrow().packSha256();
    String now = StudyPoint.of(planned).orElseThrow().packSha256();
    boolean isBuiltIn = packs.stream().anyMatch(pack -> pack.place().equals(planned.pack().name()));
    return !isBuiltIn
        && now != null
        && (then == null ? !beganWith(now) : !then.equals(now))
        && Packs.kernelFiles(finished.pack().files())
            .equals(Packs.kernelFiles(planned.pack().files()));
  }

  private static void requireSame(
      Map<String, String> then, Map<String, String> now, String name, String setting) {
    if (!Objects.equals(then.get(name), now.get(name))) {
      String change = setting + then.get(name) + ", and would go on with " + now.get(name);
      throw new BadInputException(
          "the study began with %s, so its points would not be comparable. Resume it as it began,"
              + " or start a new study.",
          Text.oneLine(change));
    }
  }
}
