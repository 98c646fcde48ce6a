package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Run;
import gpubench.testing.StoredRuns;
import gpubench.text.Json;
import org.junit.jupiter.api.Test;

class MigrationTest {
  @Test
  void aRunOfTheFirstReleaseGainsWhatItLacksAndLosesNothing() throws Exception {
    ObjectNode expected = StoredRuns.json();
    expected.putArray("doubts");
    expected.putObject("in_cache").put("skipped", "this release did not measure it");
    expected.withObject("/options").put("launch_ms", 220);
    expected.withObject("/pack").put("title", "genesis-mh");
    expected.withObject("/pack2").put("title", "hourly");
    expected.withObject("/knee").set("sizes_mib", Json.parse("[64, 128, 256, 512, 1024]"));

    assertThat(Migration.upgrade(StoredRuns.json())).isEqualTo(expected);
  }

  @Test
  void theCacheSizeOfAGpuOnOpenClIsUnknownInTheFirstRelease() {
    ObjectNode gpu = StoredRuns.with(StoredRuns.json(), "/device/kind", "gpu");

    assertThat(StoredRuns.loaded(gpu).result().device().cacheKib()).isZero();
    assertThat(StoredRuns.loaded(StoredRuns.json()).result().device().cacheKib()).isPositive();
  }

  @Test
  void aRowOfTheFirstReleaseMayHaveAFullerTitleAndNoMark() {
    Run run = StoredRuns.loaded(StoredRuns.json()).result();

    assertThat(Migration.isSameHeading("h (1a2b3c4d) Mhash/s", "h Mhash/s", run)).isTrue();
    assertThat(Migration.isSameHeading("other Mhash/s", "inline Mhash/s", run)).isFalse();
    assertThat(Migration.isSameCell("2.04", "2.04(doubtful)", run)).isTrue();
    assertThat(Migration.isSameCell("2.05", "2.04(doubtful)", run)).isFalse();
  }
}
