package gpubench.child.kernel;

import gpubench.device.LaunchLength;
import gpubench.system.Awaited;
import gpubench.system.HostClock;
import gpubench.system.Progress;
import gpubench.system.error.StoppedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets two threads take turns on one device. The worker needs this: it searches for hashes on the
 * thread that answers the parent, while a guest thread prepares the next pack. Only the thread that
 * has the turn may use the device and the objects that describe its state.
 *
 * <p>The guest offers the turn whenever it reports progress, and gives it up for work on the host.
 * The parent's deadlines cover only the answering thread, so this class keeps the guest's.
 */
public final class DeviceTurnLock {
  private static final long POLL_MILLIS = 250;

  private final Progress progress;
  private final HostClock clock;
  private final ReentrantLock turn = new ReentrantLock(true);
  private volatile @Nullable Thread guest;
  private volatile boolean guestWaits;
  private volatile long guestsLastNews;
  private volatile int guestsPatienceSeconds;
  private volatile Awaited guestAwaits = Awaited.COMPILER;
  private long guestsTurnStart;
  private Runnable beforeTheGuestGivesWay = () -> {};

  public DeviceTurnLock(Progress progress, HostClock clock) {
    this.progress = progress;
    this.clock = clock;
  }

  /** Runs the work on a new guest thread, in turns with the caller. */
  public <T> CompletableFuture<T> startGuest(Supplier<T> work) {
    beforeTheGuestGivesWay = () -> {};
    guestWaits = true;
    guestsPatienceSeconds = Watchdog.COMPILE_SECONDS;
    return CompletableFuture.supplyAsync(
        () -> {
          takeAsGuest();
          try {
            return work.get();
          } finally {
            guestWaits = true;
            turn.unlock();
          }
        },
        task -> {
          Thread thread = Thread.ofPlatform().daemon().unstarted(task);
          guest = thread;
          thread.start();
        });
  }

  /** Makes the guest run this check, which may throw, at the end of each turn but its last. */
  public void endEachTurnWith(Runnable check) {
    beforeTheGuestGivesWay = check;
  }

  /** Waits for the turn. */
  public void take() {
    while (!takeWithin(POLL_MILLIS)) {
      requireNewsOfGuest();
      progress.working(Progress.Activity.of("preparing a pack"));
    }
  }

  /** Takes the turn and returns true, unless the guest has it or is waiting for it. */
  public boolean tryToTake() {
    return takeWithin(0);
  }

  /** Gives up the turn, if the calling thread has it. */
  public void give() {
    if (turn.isHeldByCurrentThread()) {
      turn.unlock();
    }
  }

  /** Throws if the guest has let its deadline pass. */
  public void requireNewsOfGuest() {
    boolean isAtWork = guest != null && !guestWaits;
    if (isAtWork && clock.secondsSince(guestsLastNews) > guestsPatienceSeconds) {
      throw new StoppedException(guestAwaits.hung(guestsPatienceSeconds));
    }
  }

  boolean isGuest() {
    return Thread.currentThread().equals(guest);
  }

  /** Offers the turn to the other thread, if the guest has had it for half a launch's length. */
  void offerAsGuest() {
    guestsLastNews = clock.nanos();
    if (turn.isHeldByCurrentThread()
        && guestsLastNews - guestsTurnStart > LaunchLength.targetNanos() / 2) {
      onTheHost(() -> true);
    }
  }

  void setGuestsDeadline(Awaited awaited, int withinSeconds) {
    guestsLastNews = clock.nanos();
    guestAwaits = awaited;
    guestsPatienceSeconds = withinSeconds;
  }

  /** Does long work that needs no device. A guest lets the other thread have the turn meanwhile. */
  <T> T onTheHost(Supplier<T> work) {
    if (!isGuest() || !turn.isHeldByCurrentThread()) {
      return work.get();
    }
    beforeTheGuestGivesWay.run();
    turn.unlock();
    try {
      return work.get();
    } finally {
      takeAsGuest();
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // A turn spans many calls.
  private void takeAsGuest() {
    guestWaits = true;
    turn.lock();
    guestsTurnStart = clock.nanos();
    guestsLastNews = guestsTurnStart;
    guestWaits = false;
  }

  // Unlike the plain tryLock, the timed one serves threads in their order of arrival.
  private boolean takeWithin(long millis) {
    try {
      return turn.tryLock(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }
}
