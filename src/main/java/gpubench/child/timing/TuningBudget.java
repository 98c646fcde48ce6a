package gpubench.child.timing;

/**
 * Decides whether the tuner has time for one more candidate. A candidate costs a trial, and most
 * also cost a compile. Compile time up to an allowance is not charged, so that a kernel that is
 * slow to compile still gets tuned. All times are in seconds.
 */
final class TuningBudget {
  // The next candidate may take a little longer than the longest so far.
  private static final double SAFETY_FACTOR = 1.2;
  private static final double LONGEST_FINAL_GATE = 1.5;

  private final double seconds;
  private final double compileAllowance;
  private double longestCompile;
  private double longestTrial;
  private double compiled;

  /** The last two arguments are estimates, which hold until a candidate has taken longer. */
  TuningBudget(double seconds, double compileAllowance, double compile, double trial) {
    this.seconds = seconds;
    this.compileAllowance = compileAllowance;
    longestCompile = compile;
    longestTrial = trial;
  }

  /** Whether one more candidate, and then the winner's gate, would end within the budget. */
  boolean allows(double elapsed, boolean needsCompile) {
    double nextCompile = needsCompile ? SAFETY_FACTOR * longestCompile : 0;
    double finalGate = Math.min(2 * longestTrial, LONGEST_FINAL_GATE);
    double end = elapsed + nextCompile + SAFETY_FACTOR * longestTrial + finalGate;
    return end - Math.min(compiled + nextCompile, compileAllowance) <= seconds;
  }

  /** Counts the compiles of an earlier process, which began this search. */
  void addEarlierCompiles(double compile) {
    compiled += compile;
  }

  /** Records how long a candidate took. */
  void record(double compile, double trial) {
    compiled += compile;
    longestCompile = Math.max(longestCompile, compile);
    longestTrial = Math.max(longestTrial, trial);
  }
}
