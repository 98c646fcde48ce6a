package gpubench.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.binding.panama.PanamaBinding;
import gpubench.device.Device;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.opencl.OpenClLane;
import gpubench.gate.Gate;
import gpubench.pack.Packs;
import gpubench.recipe.Role;
import gpubench.system.HostClock;
import gpubench.testing.Cli;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real device that claims a small limit for one buffer. */
class SplitDatasetIT {
  @TempDir Path folder;

  @Test
  void aDatasetInSeveralPartsPassesTheGate() throws Exception {
    TestPacks.make(folder.resolve("pack"), "ethash", "split", Map.of("--dataset-mib", "15"));
    assertThat(Cli.onPocl(folder).running(WithALimit.class).run("").expect(0).out().lines())
        .containsSubsequence(
            "cpu: OVERALL: PASS (96/96), parts of 2^15 items",
            "local: OVERALL: PASS (96/96), parts of 2^15 items",
            "capacity: 16 MiB");
  }

  static final class WithALimit {
    private static final long LIMIT = 3 << 20;

    private WithALimit() {}

    static void main() {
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
          new OpenDevice(limited, TestDevices.silent(), new Random(1), HostClock.ofThisProcess());
      for (String shape : List.of("cpu", "local")) {
        try (LoadedPack loaded =
            new LoadedPack(openDevice, Packs.inFolder(Path.of("pack")), shape)) {
          System.out.println(
              shape
                  + ": "
                  + Gate.check(loaded, Role.HONEST).result().lines().getLast()
                  + ", parts of 2^"
                  + loaded.setup().buffers().partShift()
                  + " items");
          System.out.println("capacity: " + (loaded.setup().capacityBytes() >> 20) + " MiB");
        }
      }
    }
  }
}
