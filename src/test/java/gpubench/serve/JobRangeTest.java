package gpubench.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.task.NonceRange;
import gpubench.pack.Pack;
import gpubench.serve.Inbox.Command;
import gpubench.system.error.BenchException;
import gpubench.testing.TestPacks;
import java.util.Locale;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRangeTest {
  private static final Pack PACK = TestPacks.tiny();
  private static final String HEADER = "ab".repeat(32);

  @Test
  void aRangeMayEndAtTheLastNonce() {
    assertThat(range("0xFF", "fffffffffffffffd", "3"))
        .contains(new NonceRange(HEADER, "00000000000000ff", -3, -1));
    assertThat(range("0", "0", "18446744073709551616"))
        .contains(new NonceRange(HEADER, "0".repeat(16), 0, -1));
    assertThat(range("0", "5", "0")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "f,fffffffffffffffd,4,at most 3",
    "f,0,18446744073709551617,the count",
    "f,0,-1,the count",
    "f,0,0x10,in decimal",
    "f,10000000000000000,1,the first nonce",
    "f,-1,1,the first nonce",
    "10000000000000000,0,1,at most 16 digits",
    "0x,0,1,the target"
  })
  void aBadFieldIsNamed(String target, String first, String count, String message) {
    assertThatThrownBy(() -> range(target, first, count))
        .isInstanceOf(BenchException.class)
        .hasMessageContaining(message);
  }

  private static Optional<NonceRange> range(String target, String first, String count) {
    return new Command.Job("1", HEADER.toUpperCase(Locale.ROOT), target, first, count).range(PACK);
  }
}
