package gpubench.serve;

import gpubench.child.Bench;
import gpubench.child.task.NonceRange;
import gpubench.child.task.PackHandle;
import gpubench.child.task.WorkerTasks.Scan;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.serve.Inbox.Command;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.io.Reader;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The parent's end of the worker. It says {@code ready}, and then carries out the client's commands
 * in order until {@code quit}. A job is searched page by page, so that hits go out as they are
 * found and other packs can be prepared meanwhile. The child's end is {@code child.worker.Worker}.
 */
public final class Serve {
  private static final Duration WHILE_PREPARING = Duration.ofMillis(10);
  private static final Duration WHILE_IDLE = Duration.ofHours(1);

  /** A pack that has passed the gate in that variant. {@code named} is how the user gave it. */
  public record FirstPack(Pack pack, String named, PackHandle handle, Variant variant) {}

  private final Bench bench;
  private final DeviceInfo device;
  private final Inbox inbox;
  private final Replies replies;
  private final PreparedPacks preparedPacks;
  private long jobsNanos;
  private long hashingNanos;

  /**
   * Warms the device up, so that the first job does not wait. {@code client} writes and flushes
   * whole lines, and says whether anyone still reads them.
   */
  public Serve(
      Bench bench,
      DeviceInfo device,
      FirstPack first,
      Reader commands,
      Predicate<String> client,
      Progress progress) {
    this.bench = bench;
    this.device = device;
    replies = new Replies(client, progress);
    preparedPacks = new PreparedPacks(bench, device, first, replies);
    inbox = new Inbox(commands);
  }

  public static String readyLine(DeviceInfo device, String label, Pack pack) {
    return String.format(
        "ready %s %s pack %s prepare 1",
        Text.word(device.lane()), Replies.word(label), PreparedPacks.nameOf(pack));
  }

  /** Returns after {@code quit}. It must run on the thread that made this object. */
  public void run(String label) {
    replies.send(readyLine(device, label, preparedPacks.current()));
    try {
      answerUntilQuit();
    } catch (BenchException e) {
      replies.send("error the worker stops: " + Text.oneLine(e.firstLine()));
      throw e;
    }
  }

  private void answerUntilQuit() {
    while (true) {
      switch (inbox.take(preparedPacks.isBusy() ? WHILE_PREPARING : WHILE_IDLE).orElse(null)) {
        case null -> {}
        case Command.Job job -> search(job);
        case Command.Use(String name) -> prepareUntil(() -> tryToUse(Replies.word(name)));
        case Command.Prepare(String pack) -> {
          prepareUntil(() -> !preparedPacks.isFull());
          preparedPacks.prepare(pack);
        }
        case Command.Bad(BenchException error) -> refuse("", error);
        case Command.Quit() -> {
          prepareUntil(() -> !preparedPacks.isBusy());
          if (hashingNanos > 0) {
            String share = Text.fixed((double) hashingNanos / jobsNanos, 4);
            String seconds = Text.figure(jobsNanos / 1e9, 1);
            replies.note(
                "serve: the hash kernel ran for " + share + " of the jobs' " + seconds + " s");
          }
          return;
        }
      }
      preparedPacks.advance();
      replies.requireListener();
    }
  }

  private void search(Command.Job job) {
    prepareMeanwhile();
    long start = System.nanoTime();
    NonceRange rest;
    try {
      rest = job.range(preparedPacks.current()).orElse(null);
    } catch (BenchException e) {
      refuse("job " + job.id() + ": ", e);
      return;
    }
    while (rest != null) {
      try {
        NonceRange.Page page = bench.call(new Scan(preparedPacks.current().sha256(), rest));
        replies.found(job.id(), page.hits());
        hashingNanos += page.hashingNanos();
        rest = page.last() == rest.last() ? null : rest.after(page.last());
      } catch (BenchException e) {
        if (!(e instanceof StoppedException) || !preparedPacks.recoversFrom(e)) {
          refuse("job " + job.id() + ": ", e);
          return;
        }
      }
      if (rest != null) {
        replies.requireListener();
        prepareMeanwhile();
      }
    }
    jobsNanos += System.nanoTime() - start;
    replies.send(
        "done " + job.id() + " " + new BigInteger(job.count()) + " " + Replies.millisSince(start));
  }

  private void prepareMeanwhile() {
    if (!preparedPacks.isFull()) {
      inbox.takePrepareEarly().ifPresent(prepare -> preparedPacks.prepare(prepare.pack()));
    }
    preparedPacks.advance();
  }

  /** Returns false while the pack is still being prepared, and otherwise replies. */
  private boolean tryToUse(String name) {
    try {
      if (!preparedPacks.use(name)) {
        return false;
      }
      replies.send("using " + name);
    } catch (BenchException e) {
      replies.error("use " + name + ": ", e);
    }
    return true;
  }

  private void prepareUntil(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      LockSupport.parkNanos(WHILE_PREPARING.toNanos());
      preparedPacks.advance();
    }
  }

  /** The worker goes on after a bad request, but not on a device that has failed or is wrong. */
  private void refuse(String about, BenchException error) {
    if (error instanceof StoppedException || error instanceof WrongResultsException) {
      throw error;
    }
    replies.error(about, error);
  }

  /** The worker's output: replies go to the client, and notes to standard error. */
  static final class Replies {
    private static final int MAX_ERROR = 1000;

    private final Predicate<String> client;
    private final Progress progress;
    private boolean heard = true;

    /** {@code client} writes and flushes the text, and says whether anyone still reads it. */
    Replies(Predicate<String> client, Progress progress) {
      this.client = client;
      this.progress = progress;
    }

    void send(String line) {
      heard &= client.test(line + "\n");
    }

    void found(String id, List<NonceRange.Hit> hits) {
      if (!hits.isEmpty()) {
        List<String> lines = new ArrayList<>();
        hits.forEach(
            hit -> lines.add("found " + id + " " + Text.hex(hit.nonce()) + " " + hit.hash()));
        send(String.join("\n", lines));
      }
    }

    /** Replies in one line, and sends a longer error, such as a compiler's log, to the user too. */
    void error(String about, BenchException error) {
      String whole = about + error.getMessage();
      String line = Text.oneLine(whole);
      if (line.length() > MAX_ERROR || !line.equals(whole)) {
        note(whole);
      }
      send("error " + (line.length() > MAX_ERROR ? line.substring(0, MAX_ERROR) + "..." : line));
    }

    void note(String line) {
      progress.note(line);
    }

    void requireListener() {
      if (!heard) {
        throw new StoppedException("cannot reply: standard output is closed or its disk is full.");
      }
    }

    /** Makes one word of a name, because a client splits a reply at its spaces. */
    static String word(String text) {
      return Text.oneLine(text).replaceAll("\\p{Z}", "_");
    }

    /** Rounds up, so that a client can divide by the time. */
    static long millisSince(long nanoTime) {
      return Math.ceilDiv(System.nanoTime() - nanoTime, 1_000_000);
    }
  }
}
