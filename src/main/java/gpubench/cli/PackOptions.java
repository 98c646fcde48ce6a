package gpubench.cli;

import gpubench.option.FromVariable;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.text.Setting;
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

  // Its range depends on the pack.
  @Option(
      names = "--dataset-mib",
      paramLabel = "N",
      description = "Dataset size of the raw and inline runs, and of hash (the pack's).")
  private @Nullable Setting datasetMib;

  Pack pack() {
    return Packs.find(name);
  }

  int datasetMib(Pack pack) {
    if (datasetMib == null) {
      return pack.datasetMib();
    }
    int most = pack.design().maxDatasetMib();
    int mib = datasetMib.integer(1, most > 0 ? most : Integer.MAX_VALUE);
    Optional<String> objection = pack.objectionTo(mib);
    if (objection.isPresent()) {
      throw datasetMib.invalid("left out, since " + objection.get());
    }
    return mib;
  }
}
