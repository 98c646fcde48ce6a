package gpubench.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.pack.Pack;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TunerTest {
  private final FakeDevice device = new FakeDevice();
  private final Session session =
      new Session(
          new Workspace(device, TestDevices.silent(), new Random(16)), TestPacks.tiny(), null);

  private Tuning tune(double seconds) {
    return new Tuner(
            Gate.check(session, Pack.Unit.HONEST).kernel().orElseThrow(), 4, seconds, false)
        .run();
  }

  @Test
  void theFastestSettingsAreCombinedAndOnlyRightOnesAreTimed() {
    device.hashesWrongly = "#define LOAD_FLAVOUR 2";
    device.failsToCompile = "#define GROUP_SIZE 512";
    List<String> faster =
        List.of("#define LANES_PER_THREAD 2", "#define GROUP_SIZE 256", device.hashesWrongly);
    device.launchNanos =
        source -> 200_000_000 - 20_000_000 * faster.stream().filter(source::contains).count();
    Tuning tuning = tune(1000);
    assertThat(tuning.chosen())
        .hasToString("shape=cuda,group_size=256,lanes_per_thread=2,LOAD_FLAVOUR=0")
        .isEqualTo(session.kernel(Pack.Unit.HONEST).shape.variant());
    assertThat(tuning.candidates())
        .hasSize(11)
        .filteredOn(candidate -> candidate.mhashPerS() == null)
        .map(candidate -> candidate.dropped().replaceFirst(":.*", ""))
        .containsExactly("verify warp 0 (standalone)", "refused");
  }

  @Test
  void withNoTimeEveryCandidateIsRecordedAndTheDefaultStays() {
    Tuning tuning = tune(0);
    assertThat(tuning.chosen()).isEqualTo(tuning.candidates().getFirst().variant());
    assertThat(tuning.candidates())
        .hasSize(11)
        .filteredOn(candidate -> candidate.skipped() != null)
        .hasSize(10);
  }
}
