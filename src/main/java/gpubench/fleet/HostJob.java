package gpubench.fleet;

import static java.util.Objects.requireNonNull;

import gpubench.fleet.HostStatus.State;
import gpubench.fleet.Payload.Archive;
import gpubench.fleet.RemoteJob.News;
import gpubench.fleet.RemoteJob.Unreachable;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Takes one host through a fleet, on a thread of its own: sends the payload, starts the job,
 * watches it, and fetches its results. After --resume, it takes up a job that an earlier process
 * started.
 */
final class HostJob {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
  private static final int LEAST_SECONDS_TO_RECONNECT = 10;
  private static final int USUAL_SECONDS_TO_RECONNECT = 300;

  private final Fleet fleet;
  private final FleetPlan plan;
  private final FleetPlan.Machine machine;
  private final HostStatus host;
  private final String name;
  private boolean stoppedFromHere;

  HostJob(Fleet fleet, int number) {
    this.fleet = fleet;
    plan = fleet.plan();
    machine = plan.targets().get(number);
    host = fleet.hosts.get(number);
    name = fleet.stored.id() + "-" + (number + 1) + "-" + (host.attempts + 1);
  }

  /** Throws nothing. An error becomes the host's state and reason. */
  void run() {
    try (SshConnection ssh =
        machine.address() == null ? null : new SshConnection(machine.address(), plan.sshConfig())) {
      RemoteJob job = ssh == null ? slurmJob() : new RemoteJob(ssh, plan.remoteParent(), name);
      if (!host.launched || askWithRetries(() -> job.poll(false)).state() == State.WAITING) {
        fleet.change(() -> host.launched = false);
        launch(job);
      }
      collect(job, watch(job));
    } catch (RuntimeException e) {
      giveUp(BenchException.from(e));
    }
  }

  private SlurmJob slurmJob() {
    List<String> options = new ArrayList<>(requireNonNull(plan.slurmOptions()));
    if (machine.node() != null) {
      options.add("--nodelist=" + machine.node());
    }
    return new SlurmJob(fleet.uploadsFolder().toAbsolutePath(), name, options, fleet::isStopping);
  }

  static void pause(Duration length, BooleanSupplier cutShort) {
    for (long end = System.nanoTime() + length.toNanos();
        System.nanoTime() - end < 0 && !cutShort.getAsBoolean(); ) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private void launch(RemoteJob job) {
    Payload payload = fleet.stored.uploads();
    requireGoingOn();
    enter(State.CONNECTING, "");
    for (Archive archive : askWithRetries(() -> job.probe(payload, fleet::isStopping))) {
      enter(State.SENDING, archive.flag().isEmpty() ? "the bundle" : "a pack");
      retry(() -> job.send(archive, fleet.uploadsFolder(), fleet::isStopping));
    }
    requireGoingOn();
    // A Slurm job adds its node's name to the label.
    String label = machine.address() == null ? plan.run().labelPrefix() : host.label;
    String deadline = String.valueOf(plan.run().deadlineSeconds());
    String bundle = payload.archives().getFirst().sha256();
    List<String> work = new ArrayList<>(List.of(deadline, bundle, label));
    work.addAll(payload.addedTo(plan.run().options()));
    // This is saved first, so that --resume knows of every job that may have started.
    fleet.commit(
        () -> {
          host.launched = true;
          host.mhashPerS = null;
        });
    try {
      retry(() -> job.start(work));
    } catch (BenchException e) {
      fleet.change(() -> host.launched = e instanceof Unreachable);
      throw e;
    }
  }

  private News watch(RemoteJob job) {
    long start = System.nanoTime();
    News overdue = null;
    for (boolean first = true; ; first = false) {
      boolean waits = !first;
      News news = askWithRetries(() -> job.poll(waits));
      if (news.state() != State.PENDING && news.state() != State.RUNNING) {
        return overdue != null ? overdue : news;
      }
      fleet.change(() -> show(news));
      if (news.state() == State.PENDING
          && plan.waitSeconds() != null
          && System.nanoTime() - start > plan.waitSeconds() * 1e9) {
        String reason = "still pending after --wait, and withdrawn (" + news.reason() + ")";
        overdue = news.answer().means(State.SKIPPED, reason);
      }
      stoppedFromHere |= fleet.isStopping();
      if (stoppedFromHere || overdue != null) {
        retry(job::stop);
        pause(Duration.ofMillis(500), () -> false);
      }
    }
  }

  private void show(News news) {
    RemoteJob.Answer answer = news.answer();
    host.enter(news.state(), news.reason());
    // A run has no progress.txt until its device has opened, and none once it has ended.
    if (news.state() == State.RUNNING && (host.step.isEmpty() || !answer.all("step").isEmpty())) {
      host.step = answer.all("step").stream().findFirst().orElse("gate");
      double rawSeconds = answer.numbers("raw_seconds_left").max().orElse(plan.run().rawSeconds());
      double shareLeft = answer.numbers("share_left").max().orElse(1);
      host.secondsLeft = Math.round(rawSeconds + shareLeft * plan.run().otherSeconds());
      double rate = answer.numbers("mhash_per_s").sum();
      host.mhashPerS = rate > 0 ? rate : null;
    }
  }

  private void collect(RemoteJob job, News last) {
    if (last.state() == State.WAITING) {
      String reason = "the job has left no trace. Its host may have been replaced";
      finish(last.answer().means(State.FAILED, reason), new FetchedRuns());
      return;
    }
    enter(State.FETCHING, "");
    FetchedRuns fetched = askWithRetries(() -> FetchedRuns.fetch(job, fleet.files, host.folder));
    finish(fetched.ending(last, stoppedFromHere, plan.run().isStudy()), fetched);
    try {
      // A fleet that was rescued can be resumed from its folder under --out only while its hosts
      // keep their copies.
      if (!fetched.isDamaged() && !fleet.files.isRescued()) {
        job.clean();
      }
    } catch (BenchException _) {
      // The results are safe, and a leftover folder harms nothing.
    }
  }

  private void finish(News ending, FetchedRuns fetched) {
    double rate = fetched.trustedMhashPerS();
    boolean isSound = ending.state() != State.WRONG_RESULTS && !fetched.isDamaged();
    boolean hasRate = isSound && rate > 0 && !plan.run().isStudy();
    fleet.commit(
        () -> {
          host.enter(ending.state(), ending.reason());
          host.mhashPerS = hasRate ? rate : null;
          host.runs = Stream.concat(host.runs.stream(), fetched.runs.stream()).distinct().toList();
          host.soundRuns = fetched.soundRuns;
          host.launched = false;
          host.attempts++;
        });
  }

  private void giveUp(BenchException error) {
    if (host.launched) {
      String reason = error.firstLine().replaceFirst("\\.$", "");
      enter(State.LOST, reason + ". Its run may go on, and --resume fetches it");
    } else if (fleet.isStopping()) {
      enter(State.INTERRUPTED, "it had not started");
    } else {
      boolean hasNoPort = machine.address() != null && machine.address().port() == null;
      boolean portMeant =
          error instanceof Unreachable && hasNoPort && host.label.matches("(.*-)?\\d{2,5}( .*)?");
      String hint = ". If its label was meant as a port, write ssh://user@host:port";
      enter(State.SKIPPED, error.firstLine() + (portMeant ? hint : ""));
    }
  }

  private void retry(Runnable call) {
    askWithRetries(
        () -> {
          call.run();
          return true;
        });
  }

  /** Repeats the call while it gets no answer, as from a new pod or over a dropped connection. */
  private <T> T askWithRetries(Supplier<T> call) {
    long firstFailure = 0;
    for (int tries = 1; ; tries++) {
      long start = System.nanoTime();
      try {
        return call.get();
      } catch (Unreachable e) {
        // Except while connecting, the wait counts from the first failure, since a call such as a
        // transfer may have worked for a long time before it.
        if (tries == 1) {
          firstFailure = host.state == State.CONNECTING ? start : System.nanoTime();
        }
        double left = secondsToKeepTrying() - (System.nanoTime() - firstFailure) / 1e9;
        if (tries >= e.tries || left <= 0) {
          throw e;
        }
        fleet.change(() -> host.reason = "trying again: " + e.getMessage());
        long millis =
            Math.min((long) (1e3 * left), Math.min(LONGEST_PAUSE.toMillis(), 500L * tries));
        pause(Duration.ofMillis(millis), () -> fleet.isStopping() && !host.launched);
      }
    }
  }

  private double secondsToKeepTrying() {
    if (fleet.isStopping()) {
      return host.launched ? LEAST_SECONDS_TO_RECONNECT : 0;
    }
    double wait = plan.waitSeconds() == null ? USUAL_SECONDS_TO_RECONNECT : plan.waitSeconds();
    return host.state == State.CONNECTING ? wait : Math.max(LEAST_SECONDS_TO_RECONNECT, wait);
  }

  private void requireGoingOn() {
    if (fleet.isStopping()) {
      throw new StoppedException("interrupted");
    }
  }

  private void enter(State state, String reason) {
    fleet.change(() -> host.enter(state, reason));
  }
}
