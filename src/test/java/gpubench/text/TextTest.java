package gpubench.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({
    "812.44,812.4",
    "12345.67,12345.7",
    "99.96,100.0",
    "12.34,12.3",
    "2.694,2.69",
    "0.5,0.500",
    "0.00001234,0.0000123",
    "10000000,10000000.0"
  })
  void ratesKeepOneDecimalAndThreeDigits(double rate, String text) {
    assertThat(Text.rate(rate)).isEqualTo(text);
  }

  @Test
  void anyRatePrintsWithinHalfAPercent() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      double rate = Math.pow(10, random.nextDouble(-7, 7));
      assertThat(Text.rate(rate)).matches("\\d+\\.\\d+");
      assertThat(Double.parseDouble(Text.rate(rate))).isCloseTo(rate, withinPercentage(0.5));
    }
  }

  @Test
  void hexMayBeUpperCaseOrPrefixedButNotShort() {
    assertThat(Text.hexBytes(" 0XAB0f", 2, "--header")).isEqualTo("ab0f");
    assertThatThrownBy(() -> Text.hexBytes("ab0", 2, "--header"))
        .hasMessage("--header is 'ab0', but must be 4 hex digits.");
  }

  @Test
  void anyHexIsReadInEveryCaseAndNoOtherCharacterPassesForADigit() {
    Random random = new Random(10);
    for (int i = 0; i < 500; i++) {
      byte[] bytes = new byte[1 + random.nextInt(40)];
      random.nextBytes(bytes);
      String hex = HexFormat.of().formatHex(bytes);
      String written =
          List.of("", "0x", "0X").get(i % 3)
              + (random.nextBoolean() ? hex : hex.toUpperCase(Locale.ROOT));
      assertThat(Text.hexBytes(written, bytes.length, "x")).isEqualTo(hex);
      String foreign = (char) ('g' + random.nextInt(0xd000)) + hex.substring(1);
      assertThatThrownBy(() -> Text.hexBytes(foreign, bytes.length, "x"))
          .hasMessageContaining("hex digits");
    }
  }
}
