package gpubench.run;

import gpubench.result.Rate;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;

/** How far a run has got. A fleet reads it from the folder of a run that still goes on. */
enum Stage {
  GATE(1),
  TUNING(0.85),
  RAW(0.7),
  SWEEP(0.5),
  SECOND_PACK(0.3),
  INLINE(0.2),
  COMPILE_TIMES(0.1);

  static final String FILE = "progress.txt";

  private final double shareOfOtherStepsLeft;

  Stage(double shareOfOtherStepsLeft) {
    this.shareOfOtherStepsLeft = shareOfOtherStepsLeft;
  }

  /** Returns the lines of the file. A rate is among them only if its hashes were checked. */
  List<String> lines(RunRecord run) {
    double rawLeft = 60 * run.plan.minutes() - run.raw.soFar().map(Rate::seconds).orElse(0.0);
    List<String> lines = new ArrayList<>();
    lines.add("step " + Text.word(this).replace('-', ' '));
    lines.add("share_left " + shareOfOtherStepsLeft);
    lines.add("raw_seconds_left " + Text.fixed(compareTo(RAW) > 0 ? 0 : Math.max(0, rawLeft), 1));
    run.raw
        .soFar()
        .filter(rate -> rate.unverified() == null)
        .ifPresent(rate -> lines.add("mhash_per_s " + rate.mhashPerS()));
    return lines;
  }
}
