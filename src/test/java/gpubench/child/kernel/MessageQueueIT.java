package gpubench.child.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.binding.PanamaBinding;
import gpubench.child.opencl.OpenClApi;
import gpubench.child.opencl.OpenClBinding;
import gpubench.child.opencl.OpenClLane;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MessageQueueIT {
  @TempDir Path folder;

  @Test
  void aLaunchWithMessagesNeitherAllocatesNorWaits() throws Exception {
    TestPacks.example("sha256d", folder.resolve("pack"));
    assertThat(Cli.onPocl(folder).running(OneLaunch.class).run("").expect(0).out().lines())
        .filteredOn(call -> !call.equals("clSetKernelArg") && !call.equals("clFlush"))
        .containsExactly("clEnqueueNDRangeKernel", "clEnqueueNDRangeKernel");
  }

  /** Prints the driver's calls for the second launch of a header. */
  static final class OneLaunch {
    private OneLaunch() {}

    static void main() {
      List<String> calls = new ArrayList<>();
      Lane lane = new OpenClLane(noting(calls), Installations.ofThisMachine());
      OpenDevice openDevice =
          new OpenDevice(
              lane.open(lane.list().devices().getFirst()),
              TestDevices.silent(),
              new SilentProgress(),
              new Random(1),
              HostClock.ofThisProcess());
      try (LoadedPack loaded = new LoadedPack(openDevice, Packs.inFolder(Path.of("pack")), null)) {
        HashKernel kernel = loaded.kernel(Role.HONEST);
        Job first = kernel.newJob(1024);
        kernel.launch(loaded.pack.sizeMib(), first).awaitNanos();
        calls.clear();
        var second = kernel.launch(loaded.pack.sizeMib(), kernel.newJob(1024));
        calls.forEach(System.out::println);
        second.awaitNanos();
      }
    }

    private static OpenClBinding noting(List<String> calls) {
      PanamaBinding binding = new PanamaBinding();
      return (OpenClBinding)
          Proxy.newProxyInstance(
              OpenClBinding.class.getClassLoader(),
              new Class<?>[] {OpenClBinding.class},
              (_, method, arguments) ->
                  switch (method.invoke(binding, arguments)) {
                    case OpenClApi api ->
                        Proxy.newProxyInstance(
                            OpenClApi.class.getClassLoader(),
                            new Class<?>[] {OpenClApi.class},
                            (_, call, values) -> {
                              calls.add(call.getName());
                              return call.invoke(api, values);
                            });
                    case Object other -> other;
                  });
    }
  }
}
