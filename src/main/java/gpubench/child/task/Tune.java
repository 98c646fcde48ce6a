package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.timing.Tuner;
import gpubench.pack.recipe.Role;
import gpubench.results.Tuning;
import java.util.List;
import java.util.Optional;

/**
 * Searches from a kernel that has passed the gate, and leaves the fastest variant in use. The
 * search continues from {@code earlier}, and reports its state before each candidate runs.
 */
public record Tune(
    PackHandle pack, Role role, int datasetMib, TuningLimit limit, TuningState earlier)
    implements Task<Tune.TuningState> {
  public Tune(PackHandle pack, Role role, int datasetMib, TuningLimit limit) {
    this(pack, role, datasetMib, limit, TuningState.START);
  }

  public Tune continuing(TuningState state) {
    return new Tune(pack, role, datasetMib, limit, state);
  }

  @Override
  public TuningState run(DeviceContext context) {
    Tuner tuner =
        new Tuner(context.verified(pack, role), datasetMib, limit, context.target.shape() != null);
    Tuning tuning = tuner.resume(earlier, context::report);
    Optional<Gate.Verified> replacement = tuner.replacement();
    replacement.ifPresent(winner -> context.noteVerdict(winner.kernel, replacement));
    return TuningState.finished(tuning);
  }

  /** How long a search may take. A {@code strict} limit is the user's, and covers compiles too. */
  public record TuningLimit(double seconds, boolean strict) {}

  /**
   * How far a tuning search has got, so that another process can continue it after a crash.
   *
   * @param soFar the candidates that have been judged, and the best of them
   * @param movesMade how many of the search's moves have begun; a move tries one value of a
   *     setting, or one rival shape
   * @param compileSeconds the part of the search's time that went to compiles
   * @param running the candidates that are about to run on the device, which never include the
   *     default variant
   */
  public record TuningState(
      Tuning soFar, int movesMade, double compileSeconds, List<String> running) {
    public static final TuningState START = finished(new Tuning("", 0, List.of()));

    public static TuningState finished(Tuning tuning) {
      return new TuningState(tuning, 0, 0, List.of());
    }

    /**
     * Drops the running candidates. Launches are queued ahead, so when two candidates take turns, a
     * fault cannot be traced to one of them.
     */
    public TuningState afterFault(String error) {
      String reason =
          running.size() == 1
              ? error
              : "either of "
                  + String.join(" and ", running)
                  + " failed as they took turns: "
                  + error;
      Tuning without = soFar;
      for (String variant : running) {
        without = without.dropping(variant, reason);
      }
      return new TuningState(without, movesMade, compileSeconds, List.of());
    }
  }
}
