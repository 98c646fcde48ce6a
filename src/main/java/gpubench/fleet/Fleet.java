package gpubench.fleet;

import gpubench.fleet.HostStatus.State;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.Runs;
import gpubench.system.Folders;
import gpubench.system.Shell;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one benchmark on many machines at once, and brings the results home.
 *
 * <p>A {@link FleetPlan} says what to run and where. Each host gets a {@link HostJob} on a thread
 * of its own, while the calling thread shows their progress and saves it in the {@link
 * FleetFolder}. When all hosts have ended, a {@link Conclusion} writes the report. The jobs outlive
 * this process, so a fleet that was killed can be resumed from its folder.
 *
 * <pre>{@code
 * try (Fleet fleet = Fleet.create(plan, bundle, packs, out, terminal)) {
 *   fleet.run(summary -> summary.forEach(System.out::println));
 *   fleet.requireSuccess();
 * }
 * }</pre>
 */
public final class Fleet implements AutoCloseable {
  private static final long REDRAW_MILLIS = 500;
  private static final int REDRAWS_PER_HEARTBEAT = 4;

  private final FleetFolder folder;
  private final StatusTable.Screen screen;
  private volatile boolean stopping;

  private Fleet(FleetFolder folder, StatusTable.Screen screen) {
    this.folder = folder;
    this.screen = screen;
  }

  /** Checks whatever needs no host, and makes the fleet's folder under {@code out}. */
  public static Fleet create(
      FleetPlan plan,
      @Nullable Path bundle,
      List<Payload.LocalPack> packs,
      Path out,
      StatusTable.Screen screen) {
    if (plan.slurmOptions() == null) {
      SshConnection.requireInstalled();
    }
    if (plan.baseline() != null) {
      Runs.load(List.of(Path.of(plan.baseline())));
    }
    FolderWriter.requireUsableOut(out);
    Function<Path, Payload> gather = into -> Payload.gather(bundle, packs, into, screen);
    return new Fleet(FleetFolder.create(out, plan, gather, screen), screen);
  }

  public static Fleet resume(Path folder, StatusTable.Screen screen) {
    return new Fleet(FleetFolder.open(folder, screen), screen);
  }

  /** Hands the summary's lines to {@code print}. Fails if the fleet's files had to be rescued. */
  public void run(Consumer<List<String>> print) {
    screen.note("fleet folder: " + path());
    // Runs that are under way come first, since an interruption must reach them.
    List<Integer> due = new ArrayList<>();
    for (int number = 0; number < folder.hosts.size(); number++) {
      if (!folder.hosts.get(number).hasResult()) {
        due.add(number);
      }
    }
    due.sort(Comparator.comparing(number -> !folder.hosts.get(number).launched));
    folder.commit(() -> due.forEach(number -> folder.hosts.get(number).enter(State.WAITING, "")));
    StatusTable statusTable = new StatusTable(screen);
    try (ExecutorService threads = Executors.newFixedThreadPool(folder.plan().parallel())) {
      due.forEach(
          number -> threads.execute(() -> new HostJob(folder, number, () -> stopping).run()));
      threads.shutdown();
      for (int redraws = 1;
          !threads.awaitTermination(REDRAW_MILLIS, TimeUnit.MILLISECONDS);
          redraws++) {
        statusTable.show(folder);
        if (redraws % REDRAWS_PER_HEARTBEAT == 0) {
          folder.save();
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
    statusTable.show(folder);
    screen.redraw(List.of());
    print.accept(new Conclusion(folder, screen).draw());
    folder.end(stopping ? "interrupted" : "ended");
    screen.note("fleet folder: " + path());
    if (folder.hosts.stream().allMatch(HostStatus::hasResult)) {
      Folders.discard(folder.uploadsFolder());
    }
  }

  /** Makes {@link #run} stop the remote runs, fetch what they have, and return. */
  public void stop() {
    stopping = true;
  }

  public boolean wasToUpload() {
    return folder.plan().uploads();
  }

  public Path path() {
    return folder.files.path();
  }

  public void requireSuccess() {
    List<HostStatus> unfinished =
        folder.hosts.stream().filter(host -> host.state != State.FINISHED).toList();
    long wrong = unfinished.stream().filter(host -> host.state == State.WRONG_RESULTS).count();
    if (!unfinished.isEmpty()) {
      String message =
          String.format("%s of %s hosts did not finish", unfinished.size(), folder.hosts.size())
              + (wrong > 0 ? ", and " + wrong + " of those gave wrong results." : ".")
              + (unfinished.stream().allMatch(HostStatus::hasResult)
                  ? ""
                  : " To try again, use: gpubench fleet --resume " + Shell.word(path().toString()));
      throw wrong > 0 ? new WrongResultsException(message) : new StoppedException(message);
    }
  }

  @Override
  public void close() {
    folder.close();
  }
}
