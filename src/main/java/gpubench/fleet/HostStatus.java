package gpubench.fleet;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One host's part in a fleet, as status.json keeps it. Only its job changes it, through {@link
 * FleetFolder#change}.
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

  /** Under the fleet's folder. */
  String folder = "";

  State state = State.WAITING;
  String reason = "";
  String step = "";
  @Nullable Double mhashPerS;
  @Nullable Long secondsLeft;

  /** Counts the runs that were started and seen to their end, so that each has a job of its own. */
  int attempts;

  /** Whether the host may have a job of this attempt, running or waiting to be fetched. */
  boolean launched;

  /** The folders that were fetched, and those of them that are complete and verified. */
  List<String> runs = List.of();

  List<String> soundRuns = List.of();

  boolean rowsBegun;
  boolean rowsAdded;

  /**
   * Whether a resumed fleet has nothing to do for it. A host on which only some cards finished is
   * not run again either.
   */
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
