package gpubench.child.gate;

import gpubench.child.kernel.HashKernel;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.digests.DigestOutput;
import gpubench.child.task.GateTasks.Findings;
import gpubench.pack.Corrections;
import gpubench.pack.Corrections.Edit;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.system.error.BadInputException;
import gpubench.system.error.RefusalException;
import gpubench.system.error.WrongResultsException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Looks for the reason why a custom pack's kernel has failed the gate. It describes what the
 * kernel's output shows, and then tries {@link Corrections} to the manifest: first one at a time,
 * and then in pairs. A correction is named only if all the vectors pass with it. Nothing here can
 * make a kernel pass, since the edited pack is discarded.
 */
public final class Diagnosis {
  private static final double SECONDS_FOR_SINGLE_EDITS = 90;
  private static final double SECONDS_FOR_PAIRS = 20;

  private final HashKernel kernel;
  private final int sizeMib;
  private final Corrections corrections;
  private final Vectors.Warp known;
  private final Set<Edit> tried = new HashSet<>();

  private int untried;

  public Diagnosis(HashKernel kernel) {
    this.kernel = kernel;
    sizeMib = kernel.pack().sizeMib();
    corrections = new Corrections(kernel.pack(), kernel.openDevice.info().lane(), kernel.role);
    known =
        Collections.max(
            kernel.vectorsAt(sizeMib), Comparator.comparingInt(warp -> warp.hashes().size()));
  }

  /** {@code soFar} gets the findings before each trial, since a trial may crash the process. */
  public Findings run(Consumer<Findings> soFar) {
    List<String> symptoms =
        KernelOutput.of(kernel, sizeMib) instanceof DigestOutput digests
            ? new DigestSymptoms(digests, known).describe()
            : List.of();
    // If the vectors pass as the manifest stands, the gate has failed for another reason.
    if (isAllRight(kernel)) {
      return new Findings(symptoms, null, 0, 0);
    }
    Runnable report = () -> soFar.accept(new Findings(symptoms, null, tried.size(), untried));
    // An edit of the set-up needs a compile and new tables, so those edits come last.
    List<Edit> singles =
        corrections.ofOneMistake().stream()
            .sorted(Comparator.comparing(corrections::changesTheSetup))
            .toList();
    Optional<Edit> correction =
        firstThatPasses(
                Stream.concat(digestLayoutsFor(kernel).stream(), singles.stream()).toList(),
                SECONDS_FOR_SINGLE_EDITS,
                report)
            .or(() -> firstThatPasses(pairsOf(singles), SECONDS_FOR_PAIRS, report));
    String sentence =
        correction
            .map(
                edit ->
                    "In "
                        + corrections.file()
                        + ", set "
                        + edit.inWords()
                        + ". The vectors then pass.")
            .orElse(null);
    return new Findings(symptoms, sentence, tried.size(), untried);
  }

  private Optional<Edit> firstThatPasses(List<Edit> edits, double seconds, Runnable beforeEach) {
    long start = kernel.clock().nanos();
    untried += edits.size();
    for (Edit edit : edits) {
      if (kernel.clock().secondsSince(start) > seconds) {
        break;
      }
      beforeEach.run();
      untried--;
      Optional<Edit> passing = attempt(edit, true);
      if (passing.isPresent()) {
        return passing;
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the edit if the vectors pass with it. If they also need another layout of the digests,
   * the returned edit includes that.
   */
  private Optional<Edit> attempt(Edit edit, boolean mayMoveDigests) {
    Pack edited = tried.contains(edit) ? null : corrections.apply(edit).orElse(null);
    if (edited == null) {
      return Optional.empty();
    }
    tried.add(edit);
    kernel.openDevice.working("looking for the cause, trial " + tried.size());
    HashKernel trial = kernel.launchedAs(edited, corrections.changesTheSetup(edit));
    boolean passes = false;
    List<Edit> layouts = List.of();
    try {
      passes = isAllRight(trial);
      layouts = passes || !mayMoveDigests ? List.of() : digestLayoutsFor(trial);
    } catch (BadInputException | RefusalException | WrongResultsException _) {
      // With this edit a number does not fit its argument, or the kernel cannot be launched.
    }
    trial.loaded.close();
    if (passes) {
      return Optional.of(edit);
    }
    return layouts.stream()
        .filter(layout -> !layout.overlaps(edit))
        .flatMap(layout -> attempt(edit.and(layout), false).stream())
        .findFirst();
  }

  /** One small launch rules out nearly every wrong edit, so few get the whole check. */
  private boolean isAllRight(HashKernel trial) {
    KernelOutput output = KernelOutput.of(trial, sizeMib);
    output.prepareSmallLaunches();
    return output.timeFirstHash(output.jobAlone(known), known).fault().isEmpty()
        && Gate.passesTheVectors(trial);
  }

  /** Returns edits for each place and byte order in which the kernel has written a known hash. */
  private List<Edit> digestLayoutsFor(HashKernel trial) {
    if (!(KernelOutput.of(trial, sizeMib) instanceof DigestOutput digests)) {
      return List.of();
    }
    List<Edit> edits = new ArrayList<>();
    for (DigestSymptoms.Sighting seen : new DigestSymptoms(digests, known).sightings()) {
      Edit layout =
          corrections.placingDigests(
              seen.order(), Math.floorMod(seen.displacement(), seen.stride()), seen.stride());
      long places = Math.floorDiv(seen.displacement(), seen.stride());
      if (places == 0) {
        edits.add(layout);
      } else {
        // A hash that lies later than it should means that the kernel's nonces start too low.
        corrections.shiftingTheNonce(places).forEach(shift -> edits.add(layout.and(shift)));
        edits.add(corrections.placingDigests(seen.order(), seen.displacement(), seen.stride()));
      }
    }
    return edits.stream().filter(edit -> !edit.equals(Edit.NONE)).toList();
  }

  private static List<Edit> pairsOf(List<Edit> singles) {
    List<Edit> pairs = new ArrayList<>();
    for (int later = 1; later < singles.size(); later++) {
      for (Edit earlier : singles.subList(0, later)) {
        if (!earlier.overlaps(singles.get(later))) {
          pairs.add(earlier.and(singles.get(later)));
        }
      }
    }
    return pairs;
  }
}
