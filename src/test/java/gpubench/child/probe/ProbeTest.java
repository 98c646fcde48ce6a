package gpubench.child.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.probe.ProbeProgram.Chase;
import gpubench.device.Feature;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.system.Words;
import gpubench.system.error.StoppedException;
import gpubench.testing.FakeDevice;
import gpubench.testing.SilentProgress;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProbeTest {
  @Test
  void aFaultInTheProbeIsNotBlamedOnThePacksKernel() {
    FakeDevice device = new FakeDevice();
    List<String> hints = new ArrayList<>();
    SilentProgress progress =
        new SilentProgress() {

          @Override
          public void suspect(String sentence) {
            hints.add(sentence);
          }
        };
    device.launchNanos =
        source -> {
          if (source.contains("chase_")) {
            throw new StoppedException("illegal address");
          }
          return 1000;
        };
    OpenDevice openDevice = new OpenDevice(device, progress, progress, new Random(4), device.clock);
    LoadedPack loaded = new LoadedPack(openDevice, TestPacks.tiny(), null);

    assertThatThrownBy(() -> new Probe(openDevice, 4).search(loaded, 2, 2))
        .hasMessage("illegal address");

    assertThat(hints.getLast()).startsWith("The probe was running");
  }

  @Test
  void everyWayIsTriedOnAFullCardAndOneThatDoesNoWorkGivesNoCeiling() {
    FakeDevice device = new FakeDevice();
    device.wave = source -> source.contains("chase_") ? 4096 : 512;
    device.failsToCompile = "#define GROUP_SIZE 512";
    OpenDevice openDevice =
        new OpenDevice(
            device, TestDevices.silent(), new SilentProgress(), new Random(4), device.clock);
    LoadedPack loaded = new LoadedPack(openDevice, TestPacks.tiny(), null);
    assertThatThrownBy(() -> new Probe(openDevice, 4).chosen(loaded, 2, 2, 110_000_000))
        .hasMessageContainingAll("the probe is wrong", "got deadbeef");
    List<FakeDevice.ChaseLaunch> full =
        device.chases.stream().filter(launch -> launch.threads() >= 4096).toList();
    assertThat(full.stream().map(FakeDevice.ChaseLaunch::entry).distinct()).hasSize(12);
    assertThat(full).map(FakeDevice.ChaseLaunch::groupSize).containsOnly(32, 64, 128, 256);
    assertThat(full).map(FakeDevice.ChaseLaunch::l2FetchBytes).containsOnly(0, 32, 64, 128);
    assertThat(
            device.chases.stream()
                .filter(launch -> launch.threads() < 4096)
                .map(FakeDevice.ChaseLaunch::entry)
                .distinct())
        .as("only the two searches for a wave launch less")
        .hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void theProbeTriesEverySettingOfTheBuiltInPacks() {
    for (Pack pack : Packs.builtIn().stream().filter(each -> !each.usesPerHashMemory()).toList()) {
      for (Shape shape : pack.shapes()) {
        List<Feature> features = List.of(shape.requires());
        List<Chase> ways =
            Chase.waysToRead(features, 4).stream()
                .flatMap(way -> way.waysToLaunch(features).stream())
                .toList();
        Map<String, Function<Chase, Integer>> settings =
            Map.of(
                "group_size", Chase::groupSize,
                "lanes_per_thread", Chase::depth,
                "l2_fetch_bytes", Chase::l2FetchBytes,
                "LOAD_FLAVOUR", Chase::flavour,
                "VECTOR_INDEXES", way -> way.vectorIndexes() ? 1 : 0);
        settings.forEach(
            (setting, valueOf) ->
                assertThat(ways.stream().map(valueOf))
                    .as("%s of %s in %s", setting, shape.name(), pack.name())
                    .containsAll(shape.tuning().settings().getOrDefault(setting, List.of())));
      }
    }
  }

  @Test
  void noisyTrialsFindTheBestWayFarMoreOftenThanOneTrialEach() {
    Random random = new Random(7);
    List<Integer> ways = IntStream.range(0, 24).boxed().toList();
    long found =
        Stream.generate(
                () ->
                    Probe.knockout(
                        ways, 16, way -> (way % 8 == 5 ? 1.1 : 1) + 0.1 * random.nextGaussian()))
            .limit(500)
            .filter(way -> way % 8 == 5)
            .count();
    // The best of one trial each is right in about 45% of these.
    assertThat(found).isGreaterThan(450);
  }

  @Test
  void chainsDoNotFallIntoEachOthersPaths() {
    int[] places = new int[4096 * ProbeProgram.STEPS];
    for (int i = 0; i < places.length; i++) {
      int step = i % ProbeProgram.STEPS;
      places[i] =
          step == 0
              ? Words.scramble(i / ProbeProgram.STEPS)
              : ProbeProgram.next(places[i - 1], step - 1, Words.scramble(places[i - 1] >>> 4));
    }
    // Chance alone repeats about 130 places, and chains that merged would repeat about 10,000.
    assertThat(places.length - IntStream.of(places).distinct().count()).isLessThan(1000);
  }
}
