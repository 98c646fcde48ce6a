package gpubench.results.compare;

import gpubench.results.Description;
import gpubench.results.Figure;
import gpubench.results.Run;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out how much of a figure's change between two runs the machine's noise could explain. */
final class MachineNoise {
  private final Swing withinTheRuns;
  private final double betweenRuns;
  private final Set<String> ofTheRawRun;
  private final @Nullable Double rawProbeChange;

  MachineNoise(
      Run base, Description ofBase, Run later, Description ofLater, @Nullable Control control) {
    Swing before = Swing.of(base, ofBase);
    Swing after = Swing.of(later, ofLater);
    // A card is steady when it is healthy. If only one of its runs is not, as when the card gets
    // hot, that is the very thing to find.
    double most = base.eitherIsOnACpu(later) ? Swing.MOST : Math.min(before.range(), after.range());
    withinTheRuns = after.atMost(most).against(before.atMost(most));
    betweenRuns = base.noiseBetweenRuns(later);
    ofTheRawRun = ofBase.ofTheRawRun;
    rawProbeChange = control == null ? null : Math.log(control.machineRatio());
  }

  /** Returns how far the true change may lie below and above the measured one. */
  Swing of(Figure base, Figure later) {
    if (base.isTime()) {
      // A compile is not timed on the device, so the device's swings say nothing about it.
      return Swing.NONE;
    }
    if (ofTheRawRun.contains(base.name())) {
      // Without a probe, the machine may have been faster or slower in the later run, so the noise
      // counts both ways. With a probe, only the change that it measured counts, up to the usual
      // noise between runs.
      Swing between =
          rawProbeChange == null
              ? Swing.eitherWay(betweenRuns)
              : Swing.undoing(Math.clamp(rawProbeChange, -betweenRuns, betweenRuns));
      return withinTheRuns.plus(between).atMost(Swing.MOST);
    }
    Swing noise = withinTheRuns.atAnyMoment().plus(Swing.eitherWay(betweenRuns));
    if (rawProbeChange == null || base.probe() == null || later.probe() == null) {
      return noise;
    }
    // A spell that met only this step shows in the step's own probe.
    return noise.plus(Swing.undoing(Math.log(later.probe() / base.probe()) - rawProbeChange));
  }
}
