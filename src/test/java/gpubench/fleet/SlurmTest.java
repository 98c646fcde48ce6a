package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmTest {
  private static final String NODES =
      """
      a|gpu*|alloc|64|500000|gpu:h100:4(S:0-1)
      b|gpu*|idle|2|4000|gpu:a40:1,gpu:h100:2
      c|gpu*|drain|64|500000|gpu:h100:4
      d|gpu*|idle~|64|500000|gpu:8
      e|cpu|idle|64|1|(null)
      """;

  @Test
  void severalNodesAreDistinctWorkingOnesThatHaveTheCards() {
    SlurmRequest.Jobs jobs =
        new SlurmRequest(null, "2", "h100", 2, List.of("--account=x"))
            .resolve(NODES, List.of(), "", 601);
    assertThat(jobs.targets()).extracting(FleetPlan.Machine::node).containsExactly("b", "a");
    assertThat(jobs.options())
        .containsSubsequence(
            "--time=12", "--cpus-per-task=2", "--mem=2000M", "--gres=gpu:h100:2", "--account=x");
    assertThatThrownBy(
            () ->
                new SlurmRequest(null, "3", "h100", null, List.of())
                    .resolve(NODES, List.of(), "", 1))
        .hasMessageContaining("has 2 working nodes with gpu:h100:1");
  }

  @Test
  void whatAClusterDoesNotManageIsNotAskedFor() {
    assertThat(
            new SlurmRequest("cpu", "1", null, null, List.of())
                .resolve(NODES, List.of(), "", 1)
                .options())
        .noneMatch(option -> option.matches("--(gres|mem).*"));
  }

  @ParameterizedTest
  @CsvSource({
    "7|PENDING|Resources,,PENDING",
    "7|COMPLETING|None,,RUNNING",
    "7|TIMEOUT|TuningLimit,,TIMED_OUT",
    "7|OUT_OF_MEMORY|None,,FAILED",
    "7|FAILED|JobLaunchFailure,,FAILED",
    "'',,WAITING",
    "'',*** JOB 7 ON a CANCELLED AT 2030-01-02T03:04:05 DUE TO TIME LIMIT ***,TIMED_OUT",
    "'',*** JOB 7 ON a CANCELLED AT 2030-01-02T03:04:05 ***,CANCELLED",
    "'',complete,FETCHING"
  })
  void aJobsEndIsKnownEvenOnceSlurmHasForgottenIt(
      String queued, String log, HostStatus.State state) {
    assertThat(
            SlurmJob.news(
                    queued,
                    new RemoteJob.Answer(Stream.ofNullable(log).map("log "::concat).toList()))
                .state())
        .isEqualTo(state);
  }
}
