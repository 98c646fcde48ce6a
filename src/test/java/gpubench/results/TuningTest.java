package gpubench.results;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.Tuning.Candidate;
import java.util.List;
import org.junit.jupiter.api.Test;

class TuningTest {
  @Test
  void theSummarySaysHowManyCandidatesThereWasNoTimeFor() {
    List<Candidate> candidates =
        List.of(
            new Candidate("a", 1.0, null, true, null, null),
            new Candidate("b", null, null, false, null, Tuning.OUT_OF_TIME),
            new Candidate("c", null, null, false, null, Tuning.OUT_OF_TIME));

    assertThat(new Tuning("a", 1, candidates, null).inWords())
        .contains("the best of 1", "before 2 more", "--tune-seconds");
    assertThat(new Tuning("a", 1, candidates.subList(0, 1), null).inWords())
        .doesNotContain("--tune-seconds");
  }
}
