package gpubench.compare;

import gpubench.device.DeviceInfo;
import gpubench.result.Description;
import gpubench.result.Figure;
import gpubench.result.Run;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out how much of a figure's change between two runs the machine's noise could explain. */
final class MachineNoise {
  /**
   * A CPU shares its cores and memory with the host, so its speed differs even between two steady
   * runs. This much, on a logarithmic scale, is put down to that.
   */
  private static final double BETWEEN_RUNS_ON_A_CPU = 0.2;

  private final Swing withinTheRuns;
  private final double betweenRuns;
  private final Set<String> ofTheRawRun;
  private final @Nullable Double rawProbeChange;

  MachineNoise(
      Run base, Description ofBase, Run later, Description ofLater, @Nullable Control control) {
    withinTheRuns = Swing.of(later, ofLater).against(Swing.of(base, ofBase));
    boolean cpu =
        base.device().kind() == DeviceInfo.Kind.CPU || later.device().kind() == DeviceInfo.Kind.CPU;
    betweenRuns = cpu ? BETWEEN_RUNS_ON_A_CPU : 0;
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
      // The probe shows whether the machine's speed did differ, and in which direction.
      return rawProbeChange == null
          ? withinTheRuns.plus(Swing.eitherWay(betweenRuns))
          : withinTheRuns.plus(
              Swing.undoing(Math.clamp(rawProbeChange, -betweenRuns, betweenRuns)));
    }
    Swing noise = withinTheRuns.atAnyMoment().plus(Swing.eitherWay(betweenRuns));
    if (rawProbeChange == null || base.probe() == null || later.probe() == null) {
      return noise;
    }
    // A spell that met only this step shows in the step's own probe.
    return noise.plus(Swing.undoing(Math.log(later.probe() / base.probe()) - rawProbeChange));
  }
}
