package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaCardTest {
  @ParameterizedTest
  @CsvSource({
    "sm_86,sm_86,true",
    "sm_86,sm_80,true",
    "sm_80,sm_86,false",
    "sm_90,sm_86,false",
    "sm_90,compute_75,true",
    "sm_90,compute_100,false",
    "sm_90,sm_90a,true"
  })
  void aCardTakesItsOwnFamilysCubinsAndOlderPtx(String card, String target, boolean takes) {
    assertThat(
            new CudaCard(card, CudaVersion.of(13, 0))
                .objectionTo(CudaVersion.of(12, 8), target)
                .isEmpty())
        .isEqualTo(takes);
  }

  @Test
  void anOlderDriverTakesANewerCubinButNotItsPtx() {
    CudaCard card = new CudaCard("sm_90", CudaVersion.of(12, 4));
    assertThat(card.objectionTo(CudaVersion.of(12, 8), "sm_90")).isEmpty();
    assertThat(card.objectionTo(CudaVersion.of(12, 8), "compute_90")).isPresent();
    assertThat(card.objectionTo(CudaVersion.of(13, 0), "sm_90")).isPresent();
  }
}
