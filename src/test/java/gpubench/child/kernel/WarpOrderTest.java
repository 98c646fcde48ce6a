package gpubench.child.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.kernel.HelperKernels.WarpOrder;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarpOrderTest {
  @ParameterizedTest
  @ValueSource(ints = {16, 17, 30, 210, 4096, 33_792})
  void everyWarpComesOnceAndTheFirstFewReachEveryQuarter(int warps) {
    WarpOrder order = WarpOrder.of(warps, new Random(warps));

    assertThat(IntStream.range(0, warps).map(order::warp).sorted())
        .isEqualTo(IntStream.range(0, warps).boxed().toList());
    assertThat(IntStream.range(0, 16).map(place -> 4 * order.warp(place) / warps))
        .contains(0, 1, 2, 3);
  }
}
