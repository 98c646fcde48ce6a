package gpubench.cli;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Revision;
import gpubench.pack.recipe.OwnMemoryAlgorithm;
import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which hash, and at which size. */
final class PackOptions {
  @FromVariable(value = "PACK", namesAPack = true)
  @Option(
      names = "--pack",
      defaultValue = Packs.DEFAULT,
      paramLabel = "P",
      description = "A pack's folder, a name under ./packs, or a built-in name (PACK; genesis-mh).")
  Setting name = new Setting("--pack", Packs.DEFAULT);

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      type = String.class,
      converter = Assignments.class,
      description = "Changes one of the pack's parameters for this command. It may be repeated.")
  List<Setting> assignments = List.of();

  // Its range depends on the pack.
  @Option(
      names = "--dataset-mib",
      paramLabel = "N",
      description =
          "Dataset size of the raw and inline runs, gate and hash, in MiB or such as 2GiB (the"
              + " pack's).")
  private @Nullable Setting datasetMib;

  Pack pack() {
    return revised(Packs.find(name));
  }

  Pack revised(Pack pack) {
    return assignments.isEmpty() ? pack : Revision.of(pack, assignments);
  }

  static final class Assignments implements Converter<List<Setting>> {
    // A seed may hold a comma, so only one before another NAME= ends a value.
    @Override
    public List<Setting> read(Setting setting) {
      List<Setting> assignments = new ArrayList<>();
      Map<String, String> valueByName = new HashMap<>();
      for (String text : setting.text().split(",(?=\\s*[\\w-]+\\s*=)", -1)) {
        Setting assignment = new Setting(setting.origin(), text);
        String name = Revision.nameIn(assignment);
        String value = text.substring(text.indexOf('=') + 1);
        String earlier = valueByName.put(name, value);
        if (earlier != null && !earlier.equals(value)) {
          throw assignment.invalid("the only --set of " + Text.oneLine(name));
        }
        assignments.add(assignment);
      }
      return assignments;
    }
  }

  /** Returns the size to measure at. {@code pack} has the values of --set already. */
  int datasetMib(Pack pack) {
    return datasetMib(pack, assignments);
  }

  /** Refuses a --dataset-mib that contradicts one of the assignments which made the pack. */
  int datasetMib(Pack pack, List<Setting> made) {
    if (datasetMib == null) {
      return pack.datasetMib();
    }
    int most = pack.spec().maxDatasetMib();
    int mib;
    if (pack.spec().algorithm() instanceof OwnMemoryAlgorithm algorithm
        && pack.usesPerHashMemory()) {
      // Its limit is Java's heap, which the user can raise.
      mib = datasetMib.integer(1, Integer.MAX_VALUE);
      algorithm.requireRoom(mib);
    } else {
      mib = datasetMib.integer(1, most > 0 ? most : Integer.MAX_VALUE);
    }
    Optional<String> objection = pack.objectionTo(mib);
    if (objection.isPresent()) {
      int near = pack.algorithm().map(algorithm -> algorithm.sizeNear(mib)).orElse(mib);
      String instead = pack.objectionTo(near).isEmpty() ? near + " or " : "";
      throw datasetMib.invalid(instead + "left out, since " + objection.get());
    }
    for (Setting assignment : made) {
      if (mib != pack.datasetMib() && Revision.setsTheSize(pack, Revision.nameIn(assignment))) {
        throw datasetMib.invalid(
            String.format(
                "left out, since %s %s gives pack %s another size",
                assignment.origin(), Text.oneLine(assignment.text()), pack.name()));
      }
    }
    return mib;
  }
}
