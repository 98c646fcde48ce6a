package gpubench.fleet;

import gpubench.fleet.HostStatus.Standing;
import gpubench.fleet.HostStatus.State;
import gpubench.fleet.JobControl.News;
import gpubench.fleet.JobControl.Unreachable;
import gpubench.fleet.Payload.Archive;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.nio.file.Path;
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

  private final FleetFolder folder;
  private final FleetPlan plan;
  private final FleetPlan.Machine machine;
  private final HostStatus host;
  private final int number;
  private final BooleanSupplier stopping;
  private boolean stoppedFromHere;

  HostJob(FleetFolder folder, int number, BooleanSupplier stopping) {
    this.folder = folder;
    this.number = number;
    this.stopping = stopping;
    plan = folder.plan();
    machine = plan.targets().get(number);
    host = folder.hosts.get(number);
  }

  /** Throws nothing. An error becomes the host's state and reason. */
  void run() {
    try (Connection connection =
        machine.address() == null
            ? Connection.LOCAL
            : new SshConnection(machine.address(), plan.sshConfig())) {
      Path parent = folder.uploadsFolder().toAbsolutePath();
      String hostsParent = machine.address() == null ? parent.toString() : plan.remoteParent();
      String name = folder.stored.id() + "-" + (number + 1) + "-" + (host.attempts + 1);
      RemoteJob remote = new RemoteJob(connection, hostsParent, name);
      JobControl control = remote;
      if (plan.slurmOptions() != null) {
        List<String> options = new ArrayList<>(plan.slurmOptions());
        if (machine.node() != null) {
          options.add("--nodelist=" + machine.node());
        }
        control = new SlurmJob(remote, parent, options, stopping);
      }
      drive(remote, control);
    } catch (RuntimeException e) {
      giveUp(BenchException.from(e));
    }
  }

  private void drive(RemoteJob remote, JobControl control) {
    if (!host.launched || askWithRetries(() -> control.poll(false)).state() == State.WAITING) {
      folder.change(() -> host.launched = false);
      launch(remote, control);
    }
    collect(remote, watch(control));
  }

  static void pause(Duration length, BooleanSupplier cutShort) {
    for (long end = System.nanoTime() + length.toNanos();
        System.nanoTime() - end < 0 && !cutShort.getAsBoolean(); ) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private void launch(RemoteJob remote, JobControl control) {
    Payload payload = folder.stored.uploads();
    requireGoingOn();
    enter(State.CONNECTING, "");
    for (Archive archive : askWithRetries(() -> remote.probe(payload, stopping))) {
      enter(State.SENDING, archive.flag().isEmpty() ? "the bundle" : "a pack");
      retry(() -> remote.send(archive, folder.uploadsFolder(), stopping));
    }
    requireGoingOn();
    // A Slurm job adds its node's name to the label.
    String label = machine.address() == null ? plan.run().labelPrefix() : host.label;
    String deadline = String.valueOf(plan.run().deadlineSeconds());
    List<String> work = new ArrayList<>(List.of(deadline, payload.bundle().sha256(), label));
    work.addAll(payload.addedTo(plan.run().options()));
    // This is saved first, so that --resume knows of every job that may have started.
    folder.commit(
        () -> {
          host.launched = true;
          host.mhashPerS = null;
        });
    try {
      retry(() -> control.start(work));
    } catch (BenchException e) {
      folder.change(() -> host.launched = e instanceof Unreachable);
      throw e;
    }
  }

  private News watch(JobControl control) {
    long start = System.nanoTime();
    News overdue = null;
    for (boolean first = true; ; first = false) {
      boolean waits = !first;
      News news = askWithRetries(() -> control.poll(waits));
      if (news.state() != State.PENDING && news.state() != State.RUNNING) {
        return overdue != null ? overdue : news;
      }
      folder.change(() -> show(news));
      if (news.state() == State.PENDING
          && plan.waitSeconds() != null
          && System.nanoTime() - start > plan.waitSeconds() * 1e9) {
        String reason = "still pending after --wait, and withdrawn (" + news.reason() + ")";
        overdue = new News(State.SKIPPED, reason, news.answer());
      }
      stoppedFromHere |= stopping.getAsBoolean();
      if (stoppedFromHere || overdue != null) {
        retry(control::stop);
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

  private void collect(RemoteJob remote, News last) {
    if (last.state() == State.WAITING) {
      String reason = "the job has left no trace. Its host may have been replaced";
      finish(State.FAILED.because(reason), new FetchedRuns());
      return;
    }
    enter(State.FETCHING, "");
    FetchedRuns fetched =
        askWithRetries(() -> FetchedRuns.fetch(remote, folder.files, host.folder));
    finish(fetched.ending(last, stoppedFromHere, plan.run().isStudy()), fetched);
    try {
      // A fleet that was rescued can be resumed from its folder under --out only while its hosts
      // keep their copies.
      if (!fetched.isDamaged() && !folder.files.isRescued()) {
        remote.clean();
      }
    } catch (BenchException _) {
      // The results are safe, and a leftover folder harms nothing.
    }
  }

  private void finish(Standing ending, FetchedRuns fetched) {
    double rate = fetched.trustedMhashPerS();
    boolean hasRate =
        rate > 0
            && !plan.run().isStudy()
            && ending.state() != State.WRONG_RESULTS
            && !fetched.isDamaged();
    folder.commit(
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
    } else if (stopping.getAsBoolean()) {
      enter(State.INTERRUPTED, "it had not started");
    } else {
      boolean portMeant =
          error instanceof Unreachable
              && machine.address() != null
              && machine.address().port() == null
              && host.label.matches("(.*-)?\\d{2,5}( .*)?");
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
        folder.change(() -> host.reason = "trying again: " + e.getMessage());
        long millis =
            Math.min((long) (1e3 * left), Math.min(LONGEST_PAUSE.toMillis(), 500L * tries));
        pause(Duration.ofMillis(millis), () -> stopping.getAsBoolean() && !host.launched);
      }
    }
  }

  private double secondsToKeepTrying() {
    if (stopping.getAsBoolean()) {
      return host.launched ? LEAST_SECONDS_TO_RECONNECT : 0;
    }
    double wait = plan.waitSeconds() == null ? USUAL_SECONDS_TO_RECONNECT : plan.waitSeconds();
    return host.state == State.CONNECTING ? wait : Math.max(LEAST_SECONDS_TO_RECONNECT, wait);
  }

  private void requireGoingOn() {
    if (stopping.getAsBoolean()) {
      throw new StoppedException("interrupted");
    }
  }

  private void enter(State state, String reason) {
    folder.change(() -> host.enter(state, reason));
  }
}
