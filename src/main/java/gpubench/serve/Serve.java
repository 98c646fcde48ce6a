package gpubench.serve;

import gpubench.child.task.NonceRange;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.io.Reader;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The worker: says {@code ready}, and carries out commands in order until {@code quit}. */
public final class Serve {
  private static final Duration WHILE_PREPARING = Duration.ofMillis(10);
  private static final Duration WHILE_IDLE = Duration.ofHours(1);

  private final WorkerProcess process;
  private final Inbox inbox;
  private final Replies replies;
  private final PreparedPacks preparedPacks;
  private long jobsNanos;
  private long hashingNanos;

  private Serve(WorkerProcess process, String firstWhere, Reader commands, Replies replies) {
    this.process = process;
    this.replies = replies;
    inbox = new Inbox(commands);
    preparedPacks = new PreparedPacks(process, firstWhere, replies);
  }

  /**
   * {@code firstWhere} is the first pack as the user named it. {@code client} writes and flushes
   * whole lines, and says whether anyone still reads them.
   */
  public static void run(
      WorkerProcess process,
      String firstWhere,
      String label,
      Reader commands,
      Predicate<String> client,
      Progress progress) {
    Replies replies = new Replies(client, progress);
    replies.send(
        String.format(
            "ready %s %s pack %s prepare 1",
            Text.word(process.device().lane()),
            Replies.word(label),
            PreparedPacks.nameOf(process.firstPack())));
    try {
      new Serve(process, firstWhere, commands, replies).answerUntilQuit();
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
        case Command.Use(String name) -> use(Replies.word(name));
        case Command.Prepare(String pack) -> {
          prepareUntil(() -> !preparedPacks.isFull());
          preparedPacks.prepare(pack);
        }
        case Command.Bad(BenchException error) -> refuse("", error);
        case Command.Quit() -> {
          prepareUntil(() -> !preparedPacks.isBusy());
          if (hashingNanos > 0) {
            replies.note(
                String.format(
                    "serve: the hash kernel ran for %s of the jobs' %s s",
                    Text.fixed((double) hashingNanos / jobsNanos, 4),
                    Text.figure(jobsNanos / 1e9, 1)));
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
    Optional<NonceRange> rest;
    try {
      rest = JobRange.of(job, preparedPacks.current());
    } catch (BenchException e) {
      refuse("job " + job.id() + ": ", e);
      return;
    }
    while (rest.isPresent()) {
      NonceRange range = rest.get();
      try {
        NonceRange.Page page = process.scan(preparedPacks.current(), range);
        replies.found(job.id(), page.hits());
        hashingNanos += page.hashingNanos();
        rest = Optional.of(range.after(page.last())).filter(_ -> page.last() != range.last());
      } catch (BenchException e) {
        if (!(e instanceof StoppedException) || !preparedPacks.recoversFrom(e)) {
          refuse("job " + job.id() + ": ", e);
          return;
        }
      }
      if (rest.isPresent()) {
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

  private void use(String name) {
    prepareUntil(
        () -> {
          try {
            boolean switched = preparedPacks.use(name);
            if (switched) {
              replies.send("using " + name);
            }
            return switched;
          } catch (BenchException e) {
            replies.error("use " + name + ": ", e);
            return true;
          }
        });
  }

  private void prepareUntil(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      LockSupport.parkNanos(WHILE_PREPARING.toNanos());
      preparedPacks.advance();
    }
  }

  /** The worker goes on after a bad request, but not on a device that has failed or is wrong. */
  private void refuse(String about, BenchException error) {
    if (isFault(error)) {
      throw error;
    }
    replies.error(about, error);
  }

  private static boolean isFault(BenchException error) {
    return error instanceof StoppedException || error instanceof WrongResultsException;
  }
}
