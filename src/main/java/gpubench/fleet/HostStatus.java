package gpubench.fleet;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one host has got, as status.json stores it. The fields are the JSON fields. Several
 * threads read it, so it is changed only inside {@link Fleet#change} or {@link Fleet#commit}.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class HostStatus {
  enum State {
    WAITING,
    CONNECTING,
    SENDING,
    PENDING,
    RUNNING,
    FETCHING,
    FINISHED,
    WRONG_RESULTS,
    SKIPPED,
    FAILED,
    TIMED_OUT,
    CANCELLED,
    INTERRUPTED,
    LOST;

    @JsonValue
    String word() {
      return Text.word(this);
    }

    boolean isEnd() {
      return compareTo(FINISHED) >= 0;
    }
  }

  String label = "";

  /** The name of the host's folder, inside the fleet's. */
  String folder = "";

  State state = State.WAITING;
  String reason = "";
  String step = "";
  @Nullable Double mhashPerS;
  @Nullable Long secondsLeft;

  /** Counts the jobs that have ended on this host. It gives each new job a name of its own. */
  int attempts;

  /** Whether the host may have a job of this attempt, running or waiting to be fetched. */
  boolean launched;

  /** The run folders that were fetched. {@link #soundRuns} are the complete and verified ones. */
  List<String> runs = List.of();

  List<String> soundRuns = List.of();

  /** Whether some of its rows may be in results.md already, so that they must be looked for. */
  boolean rowsBegun;

  boolean rowsAdded;

  /** Whether --resume leaves this host alone, as it does even if only some cards finished. */
  boolean hasResult() {
    return state == State.FINISHED || state == State.WRONG_RESULTS || !soundRuns.isEmpty();
  }

  void enter(State next, String why) {
    state = next;
    reason = Text.oneLine(why);
    if (next != State.RUNNING) {
      step = "";
      secondsLeft = null;
    }
  }
}
