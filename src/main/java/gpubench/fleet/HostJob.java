package gpubench.fleet;

import gpubench.results.Rate;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One host's part from start to end, or from where an earlier process left it. */
final class HostJob {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
  private static final int LEAST_SECONDS_TO_RECONNECT = 10;
  private static final int USUAL_SECONDS_TO_RECONNECT = 300;

  private final FleetFolder folder;
  private final FleetPlan plan;
  private final FleetPlan.Machine target;
  private final HostStatus member;
  private final int number;
  private final BooleanSupplier stopping;
  private boolean stoppedFromHere;

  HostJob(FleetFolder folder, int number, BooleanSupplier stopping) {
    this.folder = folder;
    this.number = number;
    this.stopping = stopping;
    plan = folder.plan();
    target = plan.targets().get(number);
    member = folder.members.get(number);
  }

  /** Whatever goes wrong becomes the member's state. */
  void run() {
    try (Connection shell =
        target.address() == null
            ? Connection.LOCAL
            : new SshConnection(target.address(), plan.sshConfig())) {
      Path parent = folder.uploadsFolder().toAbsolutePath();
      RemoteJob remote =
          new RemoteJob(
              shell,
              target.address() == null ? parent.toString() : plan.remoteParent(),
              folder.stored.id() + "-" + (number + 1) + "-" + (member.attempts + 1));
      List<String> slurm = plan.slurmOptions();
      JobControl engine =
          slurm == null
              ? new JobControl.Detached(remote)
              : new SlurmJob(
                  remote,
                  parent,
                  Stream.concat(
                          slurm.stream(),
                          Stream.ofNullable(target.node()).map(node -> "--nodelist=" + node))
                      .toList(),
                  stopping);
      if (!member.launched
          || patiently(() -> engine.poll(false)).state() == HostStatus.State.WAITING) {
        folder.change(() -> member.launched = false);
        launch(remote, engine);
      }
      collect(remote, watch(engine));
    } catch (RuntimeException e) {
      giveUp(BenchException.from(e));
    }
  }

  static void pause(Duration length, BooleanSupplier cutShort) {
    for (long end = System.nanoTime() + length.toNanos();
        System.nanoTime() - end < 0 && !cutShort.getAsBoolean(); ) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private void launch(RemoteJob remote, JobControl engine) {
    Payload uploads = folder.stored.uploads();
    requireGoingOn();
    enter(HostStatus.State.CONNECTING, "");
    for (Archive archive : patiently(() -> remote.probe(uploads, stopping))) {
      enter(HostStatus.State.SENDING, archive.flag().isEmpty() ? "the bundle" : "a pack");
      patientlyDo(() -> remote.send(archive, folder.uploadsFolder(), stopping));
    }
    requireGoingOn();
    List<String> work =
        Stream.of(
                List.of(
                    String.valueOf(plan.run().deadlineSeconds()),
                    uploads.bundle().sha256(),
                    target.address() == null ? plan.run().labelPrefix() : member.label),
                uploads.addedTo(plan.run().options()))
            .flatMap(List::stream)
            .toList();
    // Recorded first, so that no run is ever started without a trace here.
    folder.commit(
        () -> {
          member.launched = true;
          member.mhashPerS = null;
        });
    try {
      patientlyDo(() -> engine.start(work));
    } catch (BenchException e) {
      folder.change(() -> member.launched = e instanceof Unreachable);
      throw e;
    }
  }

  private JobControl.News watch(JobControl engine) {
    long start = System.nanoTime();
    JobControl.News overdue = null;
    for (boolean first = true; ; first = false) {
      boolean waits = !first;
      JobControl.News news = patiently(() -> engine.poll(waits));
      if (news.state() != HostStatus.State.PENDING && news.state() != HostStatus.State.RUNNING) {
        return overdue != null ? overdue : news;
      }
      show(news);
      if (news.state() == HostStatus.State.PENDING
          && plan.waitSeconds() != null
          && System.nanoTime() - start > plan.waitSeconds() * 1e9) {
        overdue =
            new JobControl.News(
                HostStatus.State.SKIPPED,
                "still pending after --wait, and withdrawn (" + news.reason() + ")",
                news.answer());
      }
      stoppedFromHere |= stopping.getAsBoolean();
      if (stoppedFromHere || overdue != null) {
        patientlyDo(engine::stop);
        pause(Duration.ofMillis(500), () -> false);
      }
    }
  }

  private void show(JobControl.News news) {
    RemoteJob.Answer answer = news.answer();
    folder.change(
        () -> {
          member.enter(news.state(), news.reason());
          // A run has no progress.txt until its device has opened, and none once it has ended.
          if (news.state() == HostStatus.State.RUNNING
              && (member.step.isEmpty() || !answer.all("step").isEmpty())) {
            member.step = answer.all("step").stream().findFirst().orElse("gate");
            member.secondsLeft =
                Math.round(
                    answer.numbers("raw_seconds_left").max().orElse(plan.run().rawSeconds())
                        + answer.numbers("share_left").max().orElse(1) * plan.run().otherSeconds());
            double rate = answer.numbers("mhash_per_s").sum();
            member.mhashPerS = rate > 0 ? rate : null;
          }
        });
  }

  private void collect(RemoteJob remote, JobControl.News last) {
    if (last.state() == HostStatus.State.WAITING) {
      finish(
          new FetchedRuns.Ending(
              HostStatus.State.FAILED,
              "the job has left no trace. Its host may have been replaced"),
          new FetchedRuns(List.of(), List.of(), List.of(), List.of()));
      return;
    }
    enter(HostStatus.State.FETCHING, "");
    FetchedRuns fetched = patiently(() -> FetchedRuns.fetch(remote, folder.files, member.folder));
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

  private void finish(FetchedRuns.Ending ending, FetchedRuns fetched) {
    double rate =
        fetched.results().stream()
            .flatMap(run -> run.rate().stream())
            .filter(Rate::isTrusted)
            .mapToDouble(Rate::mhashPerS)
            .sum();
    folder.commit(
        () -> {
          member.enter(ending.state(), ending.reason());
          member.mhashPerS =
              rate > 0
                      && !plan.run().isStudy()
                      && ending.state() != HostStatus.State.WRONG_RESULTS
                      && !fetched.isDamaged()
                  ? rate
                  : null;
          member.runs =
              Stream.concat(member.runs.stream(), fetched.runs().stream()).distinct().toList();
          member.soundRuns = fetched.soundRuns();
          member.launched = false;
          member.attempts++;
        });
  }

  private void giveUp(BenchException error) {
    if (member.launched) {
      enter(
          HostStatus.State.LOST,
          error.firstLine().replaceFirst("\\.$", "")
              + ". Its run may go on, and --resume fetches it");
    } else if (stopping.getAsBoolean()) {
      enter(HostStatus.State.INTERRUPTED, "it had not started");
    } else {
      boolean portMeant =
          error instanceof Unreachable
              && target.address() != null
              && target.address().port() == null
              && member.label.matches("(.*-)?\\d{2,5}( .*)?");
      enter(
          HostStatus.State.SKIPPED,
          error.firstLine()
              + (portMeant
                  ? ". If its label was meant as a port, write ssh://user@host:port"
                  : ""));
    }
  }

  private void patientlyDo(Runnable call) {
    patiently(
        () -> {
          call.run();
          return true;
        });
  }

  /** Tries again while there is no answer, as a fresh pod and a dropped connection both need. */
  private <T> T patiently(Supplier<T> call) {
    long firstFailure = 0;
    for (int tries = 1; ; tries++) {
      long start = System.nanoTime();
      try {
        return call.get();
      } catch (Unreachable e) {
        // A call that was cut off may have worked for a long time before that.
        firstFailure =
            tries > 1
                ? firstFailure
                : member.state == HostStatus.State.CONNECTING ? start : System.nanoTime();
        double left = secondsToKeepTrying() - (System.nanoTime() - firstFailure) / 1e9;
        if (tries >= e.tries || left <= 0) {
          throw e;
        }
        folder.change(() -> member.reason = "trying again: " + e.getMessage());
        pause(
            Duration.ofMillis(
                (long)
                    Math.min(
                        1e3 * left, (double) Math.min(LONGEST_PAUSE.toMillis(), 500L * tries))),
            () -> stopping.getAsBoolean() && !member.launched);
      }
    }
  }

  private double secondsToKeepTrying() {
    if (stopping.getAsBoolean()) {
      return member.launched ? LEAST_SECONDS_TO_RECONNECT : 0;
    }
    double wait = plan.waitSeconds() == null ? USUAL_SECONDS_TO_RECONNECT : plan.waitSeconds();
    return member.state == HostStatus.State.CONNECTING
        ? wait
        : Math.max(LEAST_SECONDS_TO_RECONNECT, wait);
  }

  private void requireGoingOn() {
    if (stopping.getAsBoolean()) {
      throw new StoppedException("interrupted");
    }
  }

  private void enter(HostStatus.State state, String reason) {
    folder.change(() -> member.enter(state, reason));
  }
}
