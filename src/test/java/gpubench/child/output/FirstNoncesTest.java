package gpubench.child.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FirstNoncesTest {
  @ParameterizedTest
  @ValueSource(longs = {0xffffffffL, -1})
  void rangesAreAlignedLeaveNoGapsAndNeverWrapRound(long lastNonce) {
    var firstNonces = new KernelPair.FirstNonces(new SplittableRandom(1), lastNonce);
    long length = 1L << 30;
    long[] firsts = LongStream.generate(() -> firstNonces.draw(4096, length)).limit(1000).toArray();

    assertThat(LongStream.of(firsts))
        .allMatch(first -> first % 4096 == 0 && (first & lastNonce) == first)
        .allMatch(first -> (first & 0xffffffffL) + length <= 0xffffffffL);
    assertThat(LongStream.of(firsts).map(first -> first & 0xffff).distinct()).hasSize(16);
  }
}
