package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Variable;
import gpubench.system.Progress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Queues the stages of a hash for one batch, and keeps the device's time for each. */
final class StageLauncher {
  private static final long LONGEST_SILENCE_NANOS = 5_000_000_000L;

  private final LoadedPack loaded;
  private final PackProgram program;
  private final Pipeline pipeline;
  private final Progress progress;
  private final String suspect;
  private final long[] stageNanos;
  private final Optional<StepSlices> slices;
  private boolean hasRun;

  StageLauncher(LoadedPack loaded, PackProgram program, Pipeline pipeline) {
    this.loaded = loaded;
    this.program = program;
    this.pipeline = pipeline;
    progress = loaded.openDevice().progress();
    suspect = FaultHint.forHash(loaded.recipe(), pipeline.stages());
    stageNanos = new long[pipeline.stages().size()];
    slices = pipeline.stepped().map(Invocation::steps).map(StepSlices::new);
  }

  /** Returns the time of each stage, over all launches that have been awaited. */
  List<Long> stageNanos() {
    return LongStream.of(stageNanos).boxed().toList();
  }

  Invocation slowest() {
    return pipeline.stages().get(stageNanos().indexOf(Collections.max(stageNanos())));
  }

  Device.Launch launch(Scope scope, int count, Function<Operand.Buffer, Argument> buffers) {
    if ((!hasRun && !pipeline.isOneLaunch())
        || slices.filter(steps -> !steps.hasTimed(scope, count)).isPresent()) {
      // The first time each stage runs alone, so that a fault names its own kernel.
      long nanos = 0;
      for (int stage = 0; stage < stageNanos.length; stage++) {
        loaded
            .openDevice()
            .watchdog()
            .suspect(FaultHint.forHash(loaded.recipe(), List.of(pipeline.stages().get(stage))));
        nanos += queue(stage, scope, count, buffers).awaitNanos();
      }
      hasRun = true;
      long all = nanos;
      return () -> all;
    }
    loaded.openDevice().watchdog().suspect(suspect);
    Supplier<Device.Launch> queueing =
        () ->
            inOrder(
                IntStream.range(0, stageNanos.length)
                    .mapToObj(stage -> queue(stage, scope, count, buffers))
                    .toList());
    return pipeline.isOneLaunch() ? queueing.get() : loaded.openDevice().device().asOne(queueing);
  }

  /** Very many launches may together outlast the deadline that each of them has. */
  Device.Launch inOrder(List<Device.Launch> launches) {
    return () -> {
      long lastNews = System.nanoTime();
      long nanos = 0;
      for (Device.Launch launch : launches) {
        nanos += launch.awaitNanos();
        if (launches.size() > 1 && System.nanoTime() - lastNews > LONGEST_SILENCE_NANOS) {
          lastNews = System.nanoTime();
          progress.working(Progress.Activity.of("hashing a long batch"));
        }
      }
      return nanos;
    };
  }

  private Device.Launch queue(
      int stage, Scope scope, int count, Function<Operand.Buffer, Argument> buffers) {
    Invocation kernel = pipeline.stages().get(stage);
    List<Device.Launch> launches = new ArrayList<>();
    if (kernel.steps() != null) {
      launches.addAll(
          slices
              .orElseThrow()
              .launch(
                  scope,
                  count,
                  kernel.repeat(),
                  slice -> program.launch(kernel, count, slice, buffers)));
    } else {
      for (int loop = 0; loop < kernel.repeat(); loop++) {
        kernel.cleared().forEach(name -> loaded.setup().buffers().get(name).fill(0));
        launches.add(program.launch(kernel, count, scope.with(Variable.LOOP, loop), buffers));
      }
    }
    return () -> {
      long nanos = inOrder(launches).awaitNanos();
      stageNanos[stage] += nanos;
      return nanos;
    };
  }
}
