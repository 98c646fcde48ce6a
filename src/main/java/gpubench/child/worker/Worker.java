package gpubench.child.worker;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.gate.SiblingProgram;
import gpubench.child.kernel.DeviceTurnLock;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Hit;
import gpubench.child.task.NonceRange.Page;
import gpubench.child.task.PackHandle;
import gpubench.child.timing.TimedLaunches;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The device's side of {@code serve}. Jobs run on the caller's thread, and a pack is prepared on
 * another, in turns.
 */
public final class Worker implements DeviceContext.Kept {

  private static final long SPOT_CHECK_NANOS = 3_000_000_000L;

  private record Preparation(LoadedPack loaded, CompletableFuture<Gate.Verified> kernel) {}

  private final OpenDevice openDevice;
  private final DeviceTurnLock turns;
  private final DeviceContext context;
  private final WatchedProgram selectKernel;
  private final Selector selector;
  private final Map<String, Gate.Verified> readyBySha256 = new HashMap<>();
  private final ShareCount shares = new ShareCount();
  private @Nullable Preparation preparation;
  private @Nullable Search running;
  private boolean damaged;
  private long lastSpotCheck;
  private String lastCheckedSha256 = "";

  public static Worker of(DeviceContext context) {
    return context.kept(Worker.class, () -> new Worker(context));
  }

  private Worker(DeviceContext context) {
    this.context = context;
    openDevice = context.device();
    turns = openDevice.turns();
    selectKernel = Selector.compile(openDevice);
    selector = new Selector(openDevice, selectKernel);
  }

  /** Takes over a pack whose honest kernel has passed the gate. */
  public void adopt(PackHandle handle) {
    Pack pack = context.loaded(handle).pack();
    requireServable(pack);
    Gate.Verified verified = context.verified(handle, Role.HONEST);
    context.take(handle);
    readyBySha256.put(pack.sha256(), verified);
    proveSelection(verified.kernel);
    if (verified.kernel.loaded.recipe().result() instanceof ResultLayout.Digest) {
      // So that the first job pays neither for the buffer nor for code that a driver generates
      // late.
      search(
              verified.kernel,
              new NonceRange(
                  pack.vectors().header(),
                  "00".repeat(pack.hashBytes()),
                  0,
                  verified.kernel.batchSize(pack.datasetMib()) - 1))
          .nextPage();
    }
  }

  /** Starts to compile and gate a pack, and returns at once. One pack is prepared at a time. */
  public void startPreparing(Pack pack, Variant variant) {
    requireServable(pack);
    List<HashKernel> ready = readyBySha256.values().stream().map(each -> each.kernel).toList();
    SiblingProgram program = new SiblingProgram(context, pack, ready);
    preparation =
        new Preparation(program.loaded, turns.startGuest(() -> compileAndGate(program, variant)));
  }

  /** Says whether that pack is ready now, or throws what it failed with. */
  public boolean isPrepared() {
    Preparation ended = requireNonNull(preparation);
    if (!ended.kernel().isDone()) {
      turns.requireNewsOfGuest();
      return false;
    }
    preparation = null;
    try {
      readyBySha256.put(ended.loaded().pack().sha256(), ended.kernel().join());
      return true;
    } catch (CompletionException e) {
      BenchException error = BenchException.from(e);
      if (!(error instanceof StoppedException)) {
        ended.loaded().close();
      }
      throw error;
    }
  }

  /** Frees a pack. No other may be in preparation. */
  public void drop(String sha256) {
    requireNonNull(readyBySha256.remove(sha256)).kernel.loaded.close();
  }

  /**
   * Covers the start of the range, and leaves the device at work on the rest, which the next call
   * must ask for.
   */
  public Page scan(String sha256, NonceRange range) {
    HashKernel kernel = requireNonNull(readyBySha256.get(sha256)).kernel;
    Search search = running;
    boolean checks =
        !sha256.equals(lastCheckedSha256) || System.nanoTime() - lastSpotCheck > SPOT_CHECK_NANOS;
    running = null;
    try {
      if (search == null) {
        turns.take();
        search = search(kernel, range);
      }
      Page page = search.nextPage();
      Optional<Hit> sample = checks ? search.sample(page) : Optional.empty();
      Search following = search.isExhausted() ? searchAfter(kernel, range, page) : search;
      // The device is at work again by now.
      if (kernel.loaded.recipe().result() instanceof ResultLayout.Digest) {
        requireRight(kernel, range, Stream.concat(sample.stream(), page.hits().stream()).toList());
      }
      if (checks) {
        lastSpotCheck = System.nanoTime();
        lastCheckedSha256 = sha256;
      }
      running = following;
      return page;
    } finally {
      if (running == null) {
        turns.give();
      }
    }
  }

  /** Fails where a thread is still at work, and the process is then simply ended. */
  @Override
  public void close() {
    if (preparation != null) {
      throw new StoppedException("a pack is still being prepared");
    }
    List.copyOf(readyBySha256.keySet()).forEach(this::drop);
    selector.close();
    selectKernel.close();
  }

  private Gate.Verified compileAndGate(SiblingProgram program, Variant variant) {
    openDevice.device().attachThread();
    Pack pack = program.loaded.pack();
    program.loaded.startReference();
    HashKernel kernel = program.build(variant);
    // The new kernel may run on the tables that jobs are reading, so no job gets its turn back
    // until
    // they have proved untouched.
    turns.endEachTurnWith(() -> requireIntact(program::tablesUntouched));
    Gate.Verdict verdict = program.gate(pack.datasetMib(), () -> true);
    if (program.sharesTables() && !verdict.result().ok()) {
      requireIntact(() -> verdict.result().tablesIntact() && program.tablesUntouched());
    }
    Gate.Verified verified = verdict.kernel().orElseThrow(() -> verdict.result().refusal(pack));
    proveSelection(kernel);
    requireIntact(program::tablesUntouched);
    return verified;
  }

  private void requireIntact(BooleanSupplier untouched) {
    damaged = damaged || !untouched.getAsBoolean();
    requireUndamaged();
  }

  private void requireUndamaged() {
    if (damaged) {
      throw new StoppedException(
          "the dataset was damaged while its kernel ran. Check the kernel's memory accesses, and"
              + " the card.");
    }
  }

  private void requireServable(Pack pack) {
    if (pack.recipe(openDevice.device().info().lane()).result()
        instanceof ResultLayout.Found found) {
      if (!found.takesAnyTarget()) {
        throw new BadInputException(
            "the list of pack %s cannot take every job's target, or would lose hits. Serve a kernel"
                + " that goes on counting when its list is full.",
            pack.name());
      }
      if (pack.algorithm().isEmpty()) {
        throw new BadInputException(
            "pack %s lists nonces without their hashes. Give it a reference, or a kernel that"
                + " writes digests.",
            pack.name());
      }
    }
  }

  // With buffers of its own, since a job may take the turn in between.
  private void proveSelection(HashKernel kernel) {
    if (kernel.loaded.recipe().result() instanceof ResultLayout.Digest) {
      try (Selector own = new Selector(openDevice, selectKernel)) {
        DigestSearch.requireRightSelection(kernel, own);
      }
    }
  }

  private Search search(HashKernel kernel, NonceRange range) {
    requireUndamaged();
    int batch = kernel.batchSize(kernel.loaded.pack().datasetMib());
    if (kernel.loaded.recipe().result() instanceof ResultLayout.Found layout) {
      return new ListSearch(kernel, layout, range, batch, shares);
    }
    // While a pack is being prepared, the turn must come round after every launch.
    return preparation == null && SparseSearch.suits(range.target(), batch)
        ? new SparseSearch(kernel, selector, range, batch)
        : new DigestSearch(kernel, selector, range, batch);
  }

  /** Returns the next search, or null at the range's end and on the other thread's turn. */
  private @Nullable Search searchAfter(HashKernel kernel, NonceRange range, Page page) {
    turns.give();
    return page.last() != range.last() && turns.tryToTake()
        ? search(kernel, range.after(page.last()))
        : null;
  }

  private static void requireRight(HashKernel kernel, NonceRange range, List<Hit> hits) {
    if (hits.isEmpty()) {
      return;
    }
    int mib = kernel.loaded.pack().datasetMib();
    List<Long> nonces = hits.stream().map(Hit::nonce).toList();
    List<String> hashes =
        kernel
            .loaded
            .withReference(reference -> reference.hashesOf(range.header(), nonces, mib))
            .orElse(List.of());
    for (int i = 0; i < hashes.size(); i++) {
      new Vectors.Warp(range.header(), mib, nonces.get(i), List.of(hashes.get(i)))
          .firstDifference(List.of(hits.get(i).hash()))
          .ifPresent(
              difference -> {
                throw TimedLaunches.spotCheckFailure(kernel, mib, difference);
              });
    }
  }
}
