package gpubench.fleet;

import java.util.stream.Stream;

/** How far a remote run has got, as its log and its saved figures show. */
enum Stage {
  GATE("", 1),
  TUNING("worker|build", 0.85),
  RAW("tune honest|raw", 0.7),
  SWEEP("raw: [0-9.]+ Mhash|sweep", 0.5),
  SECOND_PACK("pack ", 0.3),
  INLINE("inline|tune inline", 0.2),
  COMPILE_TIMES("compile with|inline: [0-9.]+ Mhash", 0.1);

  private final String logLine;
  private final double shareOfOtherStepsLeft;

  Stage(String logLine, double shareOfOtherStepsLeft) {
    this.logLine = logLine;
    this.shareOfOtherStepsLeft = shareOfOtherStepsLeft;
  }

  /** Never an earlier one. */
  Stage after(Remote.Answer answer) {
    return Stream.of(values())
        .filter(stage -> stage.compareTo(this) <= 0 || stage.showsIn(answer))
        .reduce(this, (_, later) -> later);
  }

  long secondsLeft(FleetPlan.Run run, Remote.Answer answer) {
    double rawLeft =
        compareTo(RAW) > 0
            ? 0
            : Math.max(0, run.rawSeconds() - answer.numbers("seconds").min().orElse(0));
    return Math.round(rawLeft + shareOfOtherStepsLeft * run.otherSeconds());
  }

  private boolean showsIn(Remote.Answer answer) {
    return (this == RAW && answer.numbers("seconds").findAny().isPresent())
        || answer.all("log").stream()
            .anyMatch(line -> line.matches("(\\[\\w+ \\d+\\] )?(" + logLine + ").*"));
  }
}
