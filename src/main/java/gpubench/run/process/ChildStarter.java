package gpubench.run.process;

import gpubench.child.Bench;
import gpubench.child.Message;
import gpubench.child.Target;
import gpubench.system.HostClock;
import gpubench.system.Patience;
import gpubench.system.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Starts the child processes that drive devices, each as a {@link Bench}. A command passes {@link
 * #JVMS} to the run. A test passes a starter whose children run in its own JVM, on a simulated
 * device and a simulated clock.
 */
public final class ChildStarter {
  /** Starts real child JVMs. */
  public static final ChildStarter JVMS =
      new ChildStarter(ChildJvm::new, HostClock.ofThisProcess(), System.getenv());

  /** Whether drivers may keep and reuse compiled kernels. */
  public enum Caches {
    ON,
    OFF,
    /** On, but empty at first and thrown away with the child. */
    PRIVATE
  }

  private record EarlyChild(Caches caches, CompletableFuture<Child> child) {
    /** Returns empty if the JVM did not start. The next try then fails too, and reports why. */
    Optional<Child> await() {
      return child.handle((started, _) -> Optional.ofNullable(started)).join();
    }
  }

  /** The parent's clock, for deadlines and for the times of a run. */
  public final HostClock clock;

  /** The parent's environment variables. */
  public final Map<String, String> environment;

  // An optional part that has crashed or hung in one child is not tried again in the next.
  final Map<String, String> whyLeftOutByPart = new ConcurrentSkipListMap<>();

  private final BiFunction<Caches, Map<String, String>, Child> newChild;

  private final AtomicReference<@Nullable EarlyChild> ahead = new AtomicReference<>();

  ChildStarter(
      BiFunction<Caches, Map<String, String>, Child> newChild,
      HostClock clock,
      Map<String, String> environment) {
    this.newChild = newChild;
    this.clock = clock;
    this.environment = environment;
  }

  /**
   * Starts a JVM in the background, for the next {@link #start} with those caches. The caller must
   * call {@link #endUnusedChild} before it exits.
   */
  public void startAhead(Caches caches) {
    Executor newThread = Thread.ofPlatform().daemon()::start;
    ahead.set(
        new EarlyChild(
            caches,
            CompletableFuture.supplyAsync(() -> newChild.apply(caches, Map.of()), newThread)));
  }

  /** Ends the child of {@link #startAhead}, unless it has been put to use. */
  public void endUnusedChild() {
    EarlyChild unused = ahead.getAndSet(null);
    if (unused != null) {
      unused.await().ifPresent(Child::close);
    }
  }

  public Bench start(Target target, Caches caches, Progress progress) {
    return new SupervisedChild(
        this, target, () -> earlyOrNewChild(caches), Duration.ofDays(1), progress);
  }

  private Child earlyOrNewChild(Caches caches) {
    EarlyChild early = ahead.getAndSet(null);
    Child started = early == null ? null : early.await().orElse(null);
    if (early != null && started != null) {
      if (early.caches == caches) {
        return started;
      }
      started.close();
    }
    return newChild.apply(caches, Map.of());
  }

  /** The child gets those environment variables too. */
  public Bench start(
      Target target, Caches caches, Map<String, String> variables, Progress progress) {
    return new SupervisedChild(
        this, target, () -> newChild.apply(caches, variables), Duration.ofDays(1), progress);
  }

  /** Starts a child for optional work, with an optional part's deadline plus the allowance. */
  public Bench startOptional(Target target, Duration allowance, Progress progress) {
    Duration longestWait = Patience.forAnOptionalPart().plus(allowance);
    return new SupervisedChild(
        this, target, () -> newChild.apply(Caches.OFF, Map.of()), longestWait, progress);
  }

  /** Says of each optional part that has been left out so far what it did wrong. */
  public List<String> leftOut() {
    return List.copyOf(whyLeftOutByPart.values());
  }

  /** One life of a child: a {@link ChildJvm}, or a stand-in within a test's own JVM. */
  interface Child extends AutoCloseable {
    /** Sends the greeting or a call. */
    void send(Object request);

    /** Returns the next message, or empty once the time is up. */
    Optional<Message> receive(Duration patience);

    /** Returns how the child died, once its output has ended. */
    ChildDeath awaitDeath();

    /** Whether a signal has suspended the child, whose silence is then no hang. */
    boolean isSuspended();

    /** Says what is wrong with the child's temporary folder, if that may explain a failure. */
    Optional<String> faultOfTheTemporaryFolder(boolean childStopped);

    @Override
    void close();
  }
}
