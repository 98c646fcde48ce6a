package gpubench.child.worker;

import static java.util.Objects.requireNonNull;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Gate;
import gpubench.child.gate.Gate.SiblingProgram;
import gpubench.child.kernel.DeviceTurnLock;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.RangeSearch;
import gpubench.child.output.digests.HitSelector;
import gpubench.child.task.NonceRange;
import gpubench.child.task.NonceRange.Page;
import gpubench.child.task.PackHandle;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The device's side of {@code serve}. It searches the jobs' ranges on the caller's thread, while
 * another thread may compile and gate the next pack. The two take turns on the device, under the
 * {@link DeviceTurnLock}.
 */
public final class Worker implements DeviceContext.Kept {
  private static final long SPOT_CHECK_NANOS = 3_000_000_000L;

  private record Preparation(LoadedPack loaded, CompletableFuture<Gate.Verified> kernel) {}

  private final OpenDevice openDevice;
  private final DeviceTurnLock turns;
  private final DeviceContext context;
  private final HitSelector selector;
  private final Map<String, Gate.Verified> readyBySha256 = new HashMap<>();

  private @Nullable Preparation preparation;
  private @Nullable KernelOutput latestOutput;
  private @Nullable RangeSearch running;
  private boolean damaged;
  private long lastSpotCheck;
  private String lastCheckedSha256 = "";

  public static Worker of(DeviceContext context) {
    return context.kept(Worker.class, () -> new Worker(context));
  }

  private Worker(DeviceContext context) {
    this.context = context;
    openDevice = context.device();
    turns = openDevice.turns;
    selector = new HitSelector(openDevice);
  }

  /** Takes over a pack whose honest kernel has passed the gate. */
  public void adopt(PackHandle handle) {
    Pack pack = context.loaded(handle).pack;
    requireServable(pack);
    Gate.Verified verified = context.verified(handle, Role.HONEST);
    context.take(handle);
    readyBySha256.put(pack.sha256(), verified);
    KernelOutput output = KernelOutput.of(verified.kernel, pack.sizeMib());
    output.checkSearch();
    output.warmUpSearch(selector);
  }

  /** Starts to compile and gate a pack, and returns at once. One pack is prepared at a time. */
  public void startPreparing(Pack pack, Variant variant) {
    requireServable(pack);
    List<HashKernel> ready = readyBySha256.values().stream().map(each -> each.kernel).toList();
    SiblingProgram program = new SiblingProgram(context, pack, ready);
    preparation =
        new Preparation(program.loaded, turns.startGuest(() -> compileAndGate(program, variant)));
  }

  /** Says whether the pack in preparation is ready, or throws the error that it failed with. */
  public boolean isPrepared() {
    Preparation ended = requireNonNull(preparation);
    if (!ended.kernel().isDone()) {
      turns.requireNewsOfGuest();
      return false;
    }
    preparation = null;
    try {
      readyBySha256.put(ended.loaded().pack.sha256(), ended.kernel().join());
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
   * Returns the hits at the start of the range. The device goes on with the rest of the range,
   * which the next call must ask for.
   */
  public Page scan(String sha256, NonceRange range) {
    HashKernel kernel = requireNonNull(readyBySha256.get(sha256)).kernel;
    RangeSearch search = running;
    boolean takesSample =
        !sha256.equals(lastCheckedSha256)
            || kernel.clock().nanos() - lastSpotCheck > SPOT_CHECK_NANOS;
    running = null;
    try {
      if (search == null) {
        turns.take();
        search = search(kernel, range);
      }
      Page page = search.nextPage();
      Runnable check = search.checkOf(page, takesSample);
      RangeSearch following = search.isExhausted() ? searchAfter(kernel, range, page) : search;
      // The device is at work again by now, so the CPU's check costs it no time.
      check.run();
      if (takesSample) {
        lastSpotCheck = kernel.clock().nanos();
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

  /** Fails if a pack is still being prepared. The parent then ends the process instead. */
  @Override
  public void close() {
    if (preparation != null) {
      throw new StoppedException("a pack is still being prepared");
    }
    List.copyOf(readyBySha256.keySet()).forEach(this::drop);
    selector.close();
  }

  private Gate.Verified compileAndGate(SiblingProgram program, Variant variant) {
    openDevice.device.attachThread();
    Pack pack = program.loaded.pack;
    program.loaded.startReference();
    HashKernel kernel = program.build(variant);
    // The new kernel may run on the tables that jobs are reading, so no job gets its turn back
    // until the tables have proved untouched.
    turns.endEachTurnWith(() -> requireIntact(program::tablesUntouched));
    Gate.Decision decision = program.gate(pack.sizeMib(), () -> true);
    if (program.sharesTables() && !decision.result().ok()) {
      requireIntact(() -> decision.result().tablesIntact() && program.tablesUntouched());
    }
    Gate.Verified verified = decision.kernel().orElseThrow(() -> decision.result().refusal(pack));
    KernelOutput.of(kernel, pack.sizeMib()).checkSearch();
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
    ResultLayout result = pack.recipe(openDevice.info().lane()).result();
    if (result.showsOnlyLowHashes()) {
      throw new BadInputException(
          "the list of pack %s cannot take every job's target, or would lose hits. Serve a kernel"
              + " that goes on counting when its list is full.",
          pack.name());
    }
    if (!result.writesHashes() && pack.algorithm().isEmpty()) {
      throw new BadInputException(
          "pack %s lists nonces without their hashes. Give it a reference, or a kernel that"
              + " writes digests.",
          pack.name());
    }
  }

  private RangeSearch search(HashKernel kernel, NonceRange range) {
    requireUndamaged();
    // An output may gather evidence over many searches, so it is kept until the kernel changes.
    if (latestOutput == null || !latestOutput.kernel().equals(kernel)) {
      latestOutput = KernelOutput.of(kernel, kernel.pack().sizeMib());
    }
    return latestOutput.search(range, selector, preparation != null);
  }

  /** Starts the next search, unless the range has ended or it is the other thread's turn. */
  private @Nullable RangeSearch searchAfter(HashKernel kernel, NonceRange range, Page page) {
    turns.give();
    boolean goesOn = page.last() != range.last() && turns.tryToTake();
    return goesOn ? search(kernel, range.after(page.last())) : null;
  }
}
