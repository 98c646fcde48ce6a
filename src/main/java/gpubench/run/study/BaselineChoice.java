package gpubench.run.study;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.results.Preparation;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.step.RelativeResult;
import gpubench.run.DeviceSession;
import gpubench.run.step.Baseline;
import gpubench.run.step.RunPlan;
import gpubench.run.study.Schedule.ScheduledPoint;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Chooses the point with which a study's next point is timed in turns. That is the first point,
 * unless it has no trusted rate or cannot be run again as it was. A point that has already served
 * as the baseline is preferred, since two ratios can be compared only if they have the same
 * baseline.
 *
 * @param packs gives a point's pack with its vectors
 */
record BaselineChoice(
    StudyDevices devices, StudyFolder folder, Function<ScheduledPoint, Pack> packs) {

  /** Returns empty if no point can be the baseline yet. The next point then becomes it. */
  Optional<Baseline> on(DeviceInfo card) {
    Set<Integer> inUse = new HashSet<>();
    for (ScheduledPoint entry : devices.schedule.entries) {
      for (Run run : folder.runsOn(sessionOn(card, entry), entry, false)) {
        run.result(RelativeResult.class)
            .measured()
            .ifPresent(found -> inUse.add(found.baselinePoint()));
      }
    }
    return devices.schedule.entries.stream()
        .sorted(Comparator.comparing(entry -> !inUse.contains(entry.point().number())))
        .flatMap(entry -> asBaseline(entry, sessionOn(card, entry)).stream())
        .findFirst();
  }

  private Optional<Baseline> asBaseline(ScheduledPoint entry, DeviceSession session) {
    Run run =
        folder.runsOn(session, entry, false).stream()
            .filter(Run::isComplete)
            .findFirst()
            .orElse(null);
    if (run == null || run.rate().filter(Rate::isTrusted).isEmpty()) {
      return Optional.empty();
    }
    // A study may have been resumed with other kernels or another driver.
    Pack pack = packs.apply(entry);
    Run now = folder.planned(entry, folder.place(entry), session);
    Long peakMib = run.provenance().peakDeviceMib();
    if (!run.pack().sha256().equals(pack.sha256())
        || !run.platform().equals(now.platform())
        || peakMib == null) {
      return Optional.empty();
    }
    RunPlan plan = entry.preview();
    Optional<Variant> tuned = run.result(Preparation.class).chosenVariant().flatMap(Variant::parse);
    Variant variant = tuned.orElse(plan.tuning().honest().variant());
    return Optional.of(
        new Baseline(
            entry.point().number(),
            pack,
            plan.datasetMib(),
            plan.target(),
            session.device,
            variant,
            peakMib));
  }

  private DeviceSession sessionOn(DeviceInfo card, ScheduledPoint entry) {
    return devices.sessionsFor(entry).stream()
        .filter(session -> session.device.isSameCardAs(card))
        .findFirst()
        .orElseThrow();
  }
}
