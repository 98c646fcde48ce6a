package gpubench.child.task;

import gpubench.child.kernel.LoadedPack;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.results.Usage;
import gpubench.system.Host;
import java.util.Map;
import java.util.TreeMap;

/** Frees a pack with its tables and its CPU reference, and says what it used. */
public record ReleasePack(Pack pack) implements Task<Usage> {

  @Override
  public Usage run(DeviceContext context) {
    LoadedPack loaded = context.loadedBesideOthers(pack);
    // A driver may compile again to give out a binary, which must not count towards the peak.
    Long peakHostMib = Host.peakResidentMib().orElse(null);
    loaded.freeTablesUnlessShared();
    Map<String, Device.Binary> binaries = new TreeMap<>();
    loaded
        .programs()
        .forEach((role, program) -> binaries.put(pack.name() + " " + role, program.binary()));
    context.forget(pack);
    loaded.close();
    return new Usage(binaries, Math.ceilDiv(context.device().peakBytes(), 1 << 20), peakHostMib);
  }
}
