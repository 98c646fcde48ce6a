package gpubench.child.task;

import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.Watchdog;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.StoppedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares a device between the thread that answers calls and one guest thread. Whoever has the turn
 * may use the device and all that describes its state. The guest offers the turn whenever it
 * reports progress.
 */
public final class DeviceTurnLock implements Progress {

  private static final long POLL_MILLIS = 250;

  private final Progress progress;
  private final ReentrantLock turn = new ReentrantLock(true);
  private volatile @Nullable Thread guest;
  private volatile boolean guestWaits;
  private volatile long guestsLastNews;
  private volatile int guestsPatienceSeconds;
  private volatile Awaited guestAwaits = Awaited.COMPILER;
  private long guestsTurnStart;
  private Runnable beforeTheGuestGivesWay = () -> {};

  public DeviceTurnLock(Progress progress) {
    this.progress = progress;
  }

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

  public void take() {
    while (!takeWithin(POLL_MILLIS)) {
      requireNewsOfGuest();
      progress.working(Activity.of("preparing a pack"));
    }
  }

  /** Fails where the guest is waiting for the turn. */
  public boolean tryToTake() {
    return takeWithin(0);
  }

  /** Does nothing for a thread that does not have the turn. */
  public void give() {
    if (turn.isHeldByCurrentThread()) {
      turn.unlock();
    }
  }

  /** The parent's deadlines cover only the thread that answers its calls. */
  public void requireNewsOfGuest() {
    if (guest != null
        && !guestWaits
        && System.nanoTime() - guestsLastNews > guestsPatienceSeconds * 1e9) {
      throw new StoppedException(guestAwaits.hung(guestsPatienceSeconds));
    }
  }

  @Override
  public void suspect(String sentence) {
    progress.suspect(sentence);
  }

  @Override
  public void note(String line) {
    progress.note(line);
  }

  @Override
  public void detail(String line) {
    progress.detail(line);
  }

  @Override
  public void working(Activity activity) {
    if (!isGuest()) {
      progress.working(activity);
      return;
    }
    guestsLastNews = System.nanoTime();
    if (turn.isHeldByCurrentThread()
        && guestsLastNews - guestsTurnStart > LaunchSize.targetNanos() / 2) {
      beforeTheGuestGivesWay.run();
      turn.unlock();
      takeAsGuest();
    }
  }

  @Override
  public void expect(Awaited awaited, int withinSeconds) {
    if (isGuest()) {
      guestsLastNews = System.nanoTime();
      guestAwaits = awaited;
      guestsPatienceSeconds = withinSeconds;
    } else {
      progress.expect(awaited, withinSeconds);
    }
  }

  @Override
  public <T> T onTheHost(Supplier<T> work) {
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

  private boolean isGuest() {
    return Thread.currentThread().equals(guest);
  }

  @SuppressWarnings("LockNotBeforeTry") // A turn spans many calls.
  private void takeAsGuest() {
    guestWaits = true;
    turn.lock();
    guestsTurnStart = System.nanoTime();
    guestsLastNews = guestsTurnStart;
    guestWaits = false;
  }

  // Unlike the plain tryLock, this one keeps to the order of arrival.
  private boolean takeWithin(long millis) {
    try {
      return turn.tryLock(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }
}
