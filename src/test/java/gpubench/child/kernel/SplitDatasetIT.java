package gpubench.child.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.binding.PanamaBinding;
import gpubench.child.gate.Gate;
import gpubench.child.opencl.OpenClLane;
import gpubench.device.Device;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.pack.Packs;
import gpubench.pack.recipe.Role;
import gpubench.system.HostClock;
import gpubench.testing.Cli;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real device that claims a small limit for one buffer. */
class SplitDatasetIT {
  @TempDir Path folder;

  @Test
  void memoryInSeveralPartsPassesTheGate() throws Exception {
    TestPacks.make(folder.resolve("fishhash"), "fishhash", "--dataset-mib 3");
    TestPacks.make(folder.resolve("ethash"), "ethash", "--dataset-mib 2");
    TestPacks.make(folder.resolve("autolykos2"), "autolykos2", "--dataset-mib 3");
    TestPacks.make(folder.resolve("argon2"), "argon2", "--memory-kib 600 --passes 1");
    assertThat(
            Cli.onPocl(folder)
                .running(WithALimit.class)
                .run("fishhash:cpu ethash:local autolykos2:cpu argon2:cpu")
                .expect(0)
                .out()
                .lines())
        .containsSubsequence(
            "fishhash:cpu: OVERALL: PASS (96/96), parts of 2^14 items",
            "partial: OVERALL: PASS (96/96)",
            "capacity: 8 MiB",
            "ethash:local: OVERALL: PASS (96/96), parts of 2^14 items",
            "partial: OVERALL: PASS (96/96)",
            "autolykos2:cpu: OVERALL: PASS (96/96), parts of 2^14 items",
            "partial: OVERALL: PASS (96/96)",
            "argon2:cpu: OVERALL: PASS (96/96), parts of 2^14 items");
  }

  static final class WithALimit {
    private static final long LIMIT = 3 << 19;

    private WithALimit() {}

    static void main(String[] args) {
      Lane lane = new OpenClLane(new PanamaBinding(), Installations.ofThisMachine());
      Device real = lane.open(lane.list().devices().getFirst());
      Device limited =
          (Device)
              Proxy.newProxyInstance(
                  Device.class.getClassLoader(),
                  new Class<?>[] {Device.class},
                  (_, method, arguments) ->
                      method.getName().equals("largestBufferBytes")
                          ? LIMIT
                          : method.invoke(real, arguments));
      OpenDevice openDevice =
          new OpenDevice(
              limited,
              TestDevices.silent(),
              new SilentProgress(),
              new Random(1),
              HostClock.ofThisProcess());
      for (String each : args) {
        String[] packAndShape = each.split(":", -1);
        try (LoadedPack loaded =
            new LoadedPack(openDevice, Packs.inFolder(Path.of(packAndShape[0])), packAndShape[1])) {
          System.out.println(
              each
                  + ": "
                  + Gate.check(loaded, Role.HONEST).result().lines().getLast()
                  + ", parts of 2^"
                  + loaded.buffers.partShift()
                  + " items");
          if (loaded.recipe.hashes().containsKey(Role.PARTIAL)) {
            // That share would fit in one buffer, but must be split as the whole is.
            loaded.setup.store(loaded.pack.sizeMib() == 3 ? 450_000 : 700_000);
            System.out.println(
                "partial: "
                    + Gate.checkVariant(loaded.kernel(Role.PARTIAL), 512)
                        .result()
                        .lines()
                        .getLast());
          }
          System.out.println("capacity: " + (loaded.setup.capacityBytes() >> 20) + " MiB");
        }
      }
    }
  }
}
