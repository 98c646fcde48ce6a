package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a study was asked for, as its study.json keeps it. {@code set} and {@code vary} apply to
 * each pack that has the parameter, and {@code options} are those of every run.
 */
public record StudyPlan(
    int format,
    String id,
    List<Source> packs,
    Map<String, String> set,
    Map<String, List<String>> vary,
    List<String> options,
    List<Card> cards) {
  public static final int FORMAT = 1;

  /** {@code place} is a folder's absolute path, or else the name of a built-in pack. */
  public record Source(String place, String sha256) {
    public static Source of(String name, Pack pack) {
      return new Source(
          Packs.folderOf(name)
              .map(folder -> folder.toAbsolutePath().normalize().toString())
              .orElse(name),
          pack.sha256());
    }

    /** A built-in pack cannot be restored once a newer gpubench has changed its kernels. */
    Pack unchanged() {
      Pack pack = Packs.find(place, "the study's pack");
      if (!pack.sha256().equals(sha256) && !Packs.isBuiltIn(pack)) {
        throw new BadInputException(
            "pack %s (%s) has changed since the study began, so its points would not be comparable."
                + " Restore it, or start a new study.",
            pack.name(), Text.oneLine(place));
      }
      return pack;
    }
  }

  /** Enough of a device to know it again. */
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
    return new StudyPlan(format, id, packs, set, vary, options, devices);
  }
}
