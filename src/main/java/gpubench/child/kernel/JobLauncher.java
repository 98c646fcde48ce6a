package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Device;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Queues everything that one job of a {@link HashKernel} takes: the writing of its messages, and
 * each stage of the hash. It adds up the device's time for each of them.
 */
final class JobLauncher {
  private static final String OWN_DIGESTS = "buffer of digests";

  /** Looks at the buffers between the stages of a launch. */
  interface Observer {
    /** {@code digests} is null for a kernel with a found list. */
    void look(int stagesDone, Scope launch, Device.@Nullable Buffer digests);
  }

  final long[] stageNanos;
  @Nullable Observer observer;

  /** The time of gpubench's own kernels, which does not count as the hash's. */
  long messageNanos;

  private final HashKernel kernel;
  private final OpenDevice openDevice;
  private final PackBuffers buffers;
  private final Pipeline pipeline;
  private final List<Storage> used;
  private final boolean clearsForTheHash;
  private final String faultHint;
  private final @Nullable StepSlices slices;
  private boolean hasRun;

  JobLauncher(HashKernel kernel) {
    this.kernel = kernel;
    openDevice = kernel.openDevice;
    buffers = kernel.loaded.buffers;
    pipeline = kernel.pipeline;
    used = kernel.loaded.recipe.buffersNamed(pipeline.buffers());
    // A found list is cleared too, but is so small that the time does not matter.
    clearsForTheHash =
        pipeline.stages().stream().anyMatch(stage -> !stage.cleared().isEmpty())
            || used.stream()
                .filter(
                    storage ->
                        !List.of(ResultLayout.BUFFER, ResultLayout.COUNT_BUFFER)
                            .contains(storage.name()))
                .anyMatch(storage -> storage.content() instanceof Storage.Cleared);
    faultHint = faultHint(pipeline.stages());
    stageNanos = new long[pipeline.stages().size()];
    slices = pipeline.stepped().map(Invocation::steps).map(StepSlices::new).orElse(null);
  }

  /** Returns how many groups the stage that has taken longest so far has, for that many nonces. */
  long groupsOfSlowestStage(int count) {
    List<Long> nanos = LongStream.of(stageNanos).boxed().toList();
    Invocation slowest = pipeline.stages().get(nanos.indexOf(Collections.max(nanos)));
    return slowest.geometry().groups(kernel.shape.settings(), count).stream()
        .reduce(1L, Math::multiplyExact);
  }

  /** Queues a job in rounds, each of which writes its digests after those of the one before. */
  Device.Launch queueRounds(Scope scope, Job job, int round, Device.Buffer digests) {
    List<Device.Launch> launches = new ArrayList<>();
    for (int place = 0; place < job.count(); place += round) {
      int count = Math.min(round, job.count() - place);
      Scope atPlace = scope.with(Variable.FIRST_PLACE, place);
      launches.add(queue(atPlace, job.firstNonce() + place, count, digests));
    }
    return inOrder(launches);
  }

  /**
   * Queues a job in pieces of at most that many nonces. A kernel that cannot write all the digests
   * where they belong gets a buffer of its own, from which they are moved.
   */
  Device.Launch queuePieces(
      Scope scope, Job job, int mostAtOnce, ResultLayout.Digest layout, Device.Buffer digests) {
    int piece = Math.min(job.count(), mostAtOnce);
    if (piece == job.count() && layout.placement() == null) {
      return queue(scope, job.firstNonce(), piece, digests);
    }
    var packed = new ResultLayout.Placement(0, layout.stride());
    var placement = Objects.requireNonNullElse(layout.placement(), packed);
    Storage storage = Storage.zeroed(OWN_DIGESTS, placement.firstAt() + piece * placement.stride());
    Device.Buffer own = buffers.table(storage, scope).part(0);
    List<Device.Launch> launches = new ArrayList<>();
    for (int place = 0; place < job.count(); place += piece) {
      // The digests move in as well as out, so that one which the kernel skips stays poisoned.
      var in = openDevice.helpers.moveDigests(digests, place, layout, own, placement, piece, false);
      Device.Launch hashing = queue(scope, job.firstNonce() + place, piece, own);
      var out = openDevice.helpers.moveDigests(digests, place, layout, own, placement, piece, true);
      launches.addAll(List.of(untimed(in), hashing, untimed(out)));
    }
    return inOrder(launches);
  }

  /** Queues the messages and the stages for that many nonces at once. */
  Device.Launch queue(Scope shared, long firstNonce, int count, Device.@Nullable Buffer digests) {
    Scope scope =
        kernel.shape.in(shared).with(Variable.NONCE, firstNonce).with(Variable.COUNT, count);
    buffers.refresh(used, scope);
    openDevice.device.setL2FetchBytes(kernel.shape.l2FetchBytes());
    Device.Launch messages = untimed(inOrder(buffers.writeMessages(used, scope)));
    Scope split = scope.with(Variable.PART_SHIFT, buffers.partShift());
    return inOrder(List.of(messages, queueStages(split, count, digests)));
  }

  /** Frees the buffers that grow with the batch, to make room for a smaller one. */
  void freeBuffersOfTheBatch() {
    for (Storage storage : kernel.loaded.recipe.buffers()) {
      if (storage.followsTheBatch()) {
        buffers.free(storage.name());
      }
    }
    buffers.free(OWN_DIGESTS);
  }

  private Device.Launch queueStages(Scope scope, int count, Device.@Nullable Buffer digests) {
    boolean mustTimeSteps = slices != null && !slices.hasTimed(scope, count);
    if (mustTimeSteps || observer != null || (!hasRun && !pipeline.isOneLaunch())) {
      long nanos = runStageByStage(scope, count, digests);
      return () -> nanos;
    }
    openDevice.watchdog.suspect(faultHint);
    Supplier<Device.Launch> queueAll =
        () -> {
          List<Device.Launch> launches = new ArrayList<>();
          if (clearsForTheHash) {
            // OpenCL times from the start of the first kernel, so one must precede the clearing.
            launches.add(
                openDevice.helpers.emptyLaunch(buffers.get(used.getFirst().name()).part(0)));
          }
          buffers.clear(used);
          for (int stage = 0; stage < stageNanos.length; stage++) {
            launches.add(queueStage(stage, scope, count, digests));
          }
          return inOrder(launches);
        };
    return pipeline.isOneLaunch() && !clearsForTheHash
        ? queueAll.get()
        : openDevice.device.asOne(queueAll);
  }

  /** Waits for each stage before the next. The first launch does so, to blame the right stage. */
  private long runStageByStage(Scope scope, int count, Device.@Nullable Buffer digests) {
    Observer watching = Objects.requireNonNullElse(observer, (_, _, _) -> {});
    buffers.clear(used);
    watching.look(0, scope, digests);
    long nanos = 0;
    for (int stage = 0; stage < stageNanos.length; stage++) {
      openDevice.watchdog.suspect(faultHint(List.of(pipeline.stages().get(stage))));
      nanos += queueStage(stage, scope, count, digests).awaitNanos();
      watching.look(stage + 1, scope, digests);
    }
    hasRun = true;
    return nanos;
  }

  private Device.Launch queueStage(
      int stage, Scope scope, int count, Device.@Nullable Buffer digests) {
    Invocation entry = pipeline.stages().get(stage);
    Function<Scope, Device.Launch> launch =
        each -> kernel.program.launch(entry, count, each, digests);
    List<Device.Launch> launches = new ArrayList<>();
    if (entry.steps() != null) {
      launches.addAll(requireNonNull(slices).launch(scope, count, entry.repeat(), launch));
    } else {
      for (int loop = 0; loop < entry.repeat(); loop++) {
        entry.cleared().forEach(name -> buffers.get(name).fill(0));
        launches.add(launch.apply(scope.with(Variable.LOOP, loop)));
      }
    }
    return () -> {
      long nanos = inOrder(launches).awaitNanos();
      stageNanos[stage] += nanos;
      return nanos;
    };
  }

  /** Joins launches into one. */
  private static Device.Launch inOrder(List<Device.Launch> launches) {
    return () -> launches.stream().mapToLong(Device.Launch::awaitNanos).sum();
  }

  /** Adds a launch's time to {@link #messageNanos} in place of the hash's time. */
  private Device.Launch untimed(Device.Launch launch) {
    return () -> {
      messageNanos += launch.awaitNanos();
      return 0;
    };
  }

  private String faultHint(List<Invocation> stages) {
    return kernel.program.faultHint(
        stages,
        kernel.loaded.recipe.result().writesHashes()
            ? "Check their sizes against the threads of a launch."
            : "Check their sizes, and that the list of hits does not overflow: found.when_full says"
                + " what it can take.");
  }
}
