package gpubench.pack.recipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static final Scope SCOPE =
      Scope.of("").with(Variable.NONCE, -1).with(Variable.COUNT, 100);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 + 3 * 4            | 14
          (2+3)*4              | 20
          20 - 5 - 3           | 12
          count / 7 % 4        | 2
          1 << 2 + 1           | 8
          nonce >> 60 & 0X0d   | 13
          010                  | 10
          (nonce + 1) >> 64    | 1
          round_up(count, 32)  | 128
          round_up(128, 32)    | 128
          prime(count)         | 97
          prime(2)             | 2
          """)
  void hasCsPrecedenceAndNeverWraps(String text, long expected) {
    assertThat(Expression.of(text).size(SCOPE)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cont * 2       | uses 'cont', which has no value there
          count 2        | an expression such as
          (count         | an expression such as
          1.5            | an expression such as
          ''             | an expression such as
          1 / (count-100)| divisions by zero
          1 << 9999      | shifts by more than
          prime(1)       | the prime of a number from 2
          1 - count      | comes to -99
          nonce          | set nonce_bits to 32
          """)
  void aBadOneIsExplained(String text, String message) {
    assertThatThrownBy(() -> Expression.of(text).value(SCOPE, 32)).hasMessageContaining(message);
  }

  @Test
  void anyTextIsEitherANumberOrRefused() {
    List<String> tokens =
        List.of(
            "1",
            "0",
            "7",
            "count",
            "nonce",
            "(",
            ")",
            "+",
            "-",
            "*",
            "/",
            "%",
            "<<",
            ">>",
            "&",
            ",",
            "prime(",
            "round_up(");
    Random random = new Random(8);
    int numbers = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(random.nextInt(8), 0, tokens.size())
              .mapToObj(tokens::get)
              .collect(Collectors.joining(" "));
      try {
        numbers += Expression.of(text).size(SCOPE) >= 0 ? 1 : 0;
      } catch (BenchException e) {
        assertThat(e).isInstanceOf(BadInputException.class);
      }
    }
    assertThat(numbers).isGreaterThan(500);
  }

  @Test
  void aTemplateKnowsWhereEachByteOfTheNonceGoes() {
    Value message =
        new Value.Joined(
            List.of(
                new Value.Literal("01ff", Order.BIG),
                new Value.Numeric(Expression.of("nonce >> 32"), 4, Order.BIG),
                Value.u32("nonce & 0xffff")),
            Order.BIG);
    assertThat(new Storage.Messages(message, 64).codes(SCOPE))
        .containsExactly(1, 255, 263, 262, 261, 260, 256, 257, 0, 0);
    assertThat(new Storage.Messages(message, 64).onlyCopiesTheNonce(SCOPE)).isTrue();
    assertThat(new Storage.Messages(Value.u64("nonce + 1"), 32).onlyCopiesTheNonce(SCOPE))
        .isFalse();
  }
}
