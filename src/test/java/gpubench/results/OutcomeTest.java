package gpubench.results;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.TestRuns;
import gpubench.text.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutcomeTest {
  record Message(List<Outcome<Rate>> outcomes) {}

  @Test
  void everyKindOfOutcomeSurvivesTheWayFromTheChild() throws Exception {
    Rate rate = TestRuns.steady(64, 2).with(null, Outcome.pending());
    Message sent =
        new Message(
            List.of(
                Outcome.of(rate),
                Outcome.ofPartial(rate),
                Outcome.pending(),
                Outcome.ofSkipped("no room"),
                Outcome.ofWrong("it differs")));

    assertThat(Json.value(Json.parse(Json.tree(sent).toString()), Message.class)).isEqualTo(sent);
  }
}
