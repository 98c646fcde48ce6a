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
 * What the user asked a study to do. It is stored as study.json, from which --resume reads it.
 *
 * @param set the values of --set, which apply to each pack that has the parameter
 * @param vary the values of --vary, likewise
 * @param options the arguments of every run, such as "--minutes=2". A flag's last value counts.
 * @param cards the devices on which the study began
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
    return new StudyPlan(format, id, packs, set, vary, options, devices);
  }
}
