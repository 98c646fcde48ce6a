package gpubench.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.fleet.HostStatus.State;
import gpubench.fleet.Payload.LocalPack;
import gpubench.results.health.Health;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.Runs;
import gpubench.results.stored.StoredFolder;
import gpubench.system.FolderLock;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.Version;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one benchmark on many machines at once, and brings the results home.
 *
 * <p>A {@link FleetPlan} says what to run and where. Each host gets a {@link HostJob} on a thread
 * of its own, which changes the host's status under this object's lock. The calling thread shows
 * their progress and saves it in status.json. When all hosts have ended, a {@link Conclusion}
 * writes the report. The jobs outlive this process, so a fleet that was killed can be resumed from
 * its folder, which one process holds at a time.
 *
 * <pre>{@code
 * try (Fleet fleet = Fleet.create(plan, bundle, packs, out, terminal)) {
 *   fleet.run(terminal, summary -> summary.forEach(System.out::println));
 *   fleet.requireSuccess();
 * }
 * }</pre>
 */
public final class Fleet implements AutoCloseable {
  private static final long REDRAW_MILLIS = 500;
  private static final int REDRAWS_PER_HEARTBEAT = 4;
  private static final int FORMAT = 1;
  private static final String PLAN = FolderKind.FLEET.mainFile;
  private static final String STATUS = StoredFolder.STATUS;
  private static final String UPLOADS = ".cargo";
  private static final int MAX_FOLDER_NAME = 60;

  /** The content of plan.json. On a host, the id keeps this fleet's jobs apart from others'. */
  record PlanFile(int format, String id, FleetPlan plan, @JsonProperty("cargo") Payload uploads) {
    PlanFile {
      if (format != FORMAT || !id.matches("[\\w-]+")) {
        throw new IllegalArgumentException("another format");
      }
    }
  }

  /** Older versions did not store {@code gpubench}, which is the version. */
  private record Status(
      String state,
      String heartbeat,
      long pid,
      List<HostStatus> hosts,
      @Nullable String gpubench) {}

  /** The fleet's folder under --out, even while its files are being saved on another disk. */
  final Path destination;

  final FolderWriter files;
  final PlanFile stored;
  final List<HostStatus> hosts;
  private final FolderLock lock;
  private String state = StoredFolder.RUNNING;
  private volatile boolean stopping;

  private Fleet(FolderWriter files, PlanFile stored, List<HostStatus> hosts, FolderLock lock) {
    this.files = files;
    destination = files.path();
    this.stored = stored;
    this.hosts = hosts;
    this.lock = lock;
  }

  /** Checks whatever needs no host, and makes the fleet's folder under {@code out}. */
  public static Fleet create(
      FleetPlan plan, @Nullable Path bundle, List<LocalPack> packs, Path out, Progress user) {
    if (plan.slurmOptions() == null) {
      SshConnection.requireInstalled();
    }
    if (plan.baseline() != null) {
      Runs.load(List.of(Path.of(plan.baseline())));
    }
    FolderWriter.requireUsableOut(out);
    return create(out, plan, into -> Payload.gather(bundle, packs, into, user), user);
  }

  /** Makes a new fleet's folder, and removes it again if the payload cannot be gathered. */
  static Fleet create(Path out, FleetPlan plan, Function<Path, Payload> gather, Progress user) {
    Instant now = Instant.now();
    FolderWriter files = FolderWriter.create(FolderKind.FLEET, out, now, user);
    Path path = files.path();
    try {
      String id =
          Text.stamp(now) + "-" + Text.hex(ThreadLocalRandom.current().nextLong()).substring(8);
      PlanFile stored = new PlanFile(FORMAT, id, plan, gather.apply(path.resolve(UPLOADS)));
      files.put(PLAN, Json.pretty(stored));
      Fleet fleet = new Fleet(files, stored, hosts(plan), locked(path));
      fleet.save();
      return fleet;
    } catch (IOException | BenchException e) {
      Folders.discard(path);
      throw e instanceof IOException cause
          ? new BadInputException("cannot write to " + path, cause, "Give --out another folder.")
          : BenchException.from(e);
    }
  }

  public static Fleet resume(Path path, Progress user) {
    try {
      PlanFile stored = read(path.resolve(PLAN), PlanFile.class);
      FolderLock lock = locked(path);
      List<HostStatus> hosts = read(path.resolve(STATUS), Status.class).hosts();
      if (!folderNames(hosts).equals(folderNames(hosts(stored.plan())))) {
        throw new IllegalArgumentException("other hosts");
      }
      FolderWriter files = FolderWriter.reopen(FolderKind.FLEET, path, user);
      // The files directly in the folder are all written again, apart from the plan.
      files.keep(FolderSearch.at(path).getFirst(), name -> name.equals(PLAN) || name.contains("/"));
      return new Fleet(files, stored, hosts, lock);
    } catch (JsonProcessingException | IllegalArgumentException | NullPointerException e) {
      throw new BadInputException(
          "%s has a %s or %s that is damaged, or of a newer gpubench. Resume it with the gpubench"
              + " that started it, or start a new fleet.",
          path, PLAN, STATUS);
    } catch (IOException e) {
      String fix = "Give --resume a fleet-<date> folder, which holds " + PLAN + ".";
      throw new BadInputException("cannot resume " + path, e, fix);
    }
  }

  /** Hands the summary's lines to {@code print}. Fails if the fleet's files had to be rescued. */
  public void run(StatusTable.Screen screen, Consumer<List<String>> print) {
    screen.note("fleet folder: " + path());
    // Runs that are under way come first, since an interruption must reach them.
    List<Integer> due = new ArrayList<>();
    for (int number = 0; number < hosts.size(); number++) {
      if (!hosts.get(number).hasResult()) {
        due.add(number);
      }
    }
    due.sort(Comparator.comparing(number -> !hosts.get(number).launched));
    commit(() -> due.forEach(number -> hosts.get(number).enter(State.WAITING, "")));
    StatusTable statusTable = new StatusTable(screen);
    try (ExecutorService threads = Executors.newFixedThreadPool(plan().parallel())) {
      due.forEach(number -> threads.execute(() -> new HostJob(this, number).run()));
      threads.shutdown();
      for (int redraws = 1; !threads.awaitTermination(REDRAW_MILLIS, MILLISECONDS); redraws++) {
        statusTable.show(this);
        if (redraws % REDRAWS_PER_HEARTBEAT == 0) {
          save();
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
    statusTable.show(this);
    screen.redraw(List.of());
    print.accept(new Conclusion(this, screen).draw());
    end();
    screen.note("fleet folder: " + path());
    if (hosts.stream().allMatch(HostStatus::hasResult)) {
      Folders.discard(uploadsFolder());
    }
  }

  /** Makes {@link #run} stop the remote runs, fetch what they have, and return. */
  public void stop() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  public Path path() {
    return files.path();
  }

  public void requireSuccess() {
    boolean hasVerdicts = plan().run().isAHealthCheck();
    Health.requireHealthy(
        hasVerdicts ? new HealthTable(this).checks() : List.of(), this::requireFinished);
  }

  private void requireFinished() {
    List<HostStatus> unfinished =
        hosts.stream().filter(host -> host.state != State.FINISHED).toList();
    long wrong = unfinished.stream().filter(host -> host.state == State.WRONG_RESULTS).count();
    if (!unfinished.isEmpty()) {
      String message =
          String.format("%s of %s hosts did not finish", unfinished.size(), hosts.size())
              + (wrong > 0 ? ", and " + wrong + " of those gave wrong results." : ".")
              + (unfinished.stream().allMatch(HostStatus::hasResult)
                  ? ""
                  : " To try again, use: gpubench fleet --resume " + Shell.word(path().toString()));
      throw wrong > 0 ? new WrongResultsException(message) : new StoppedException(message);
    }
  }

  public FleetPlan plan() {
    return stored.plan();
  }

  Path uploadsFolder() {
    return destination.resolve(UPLOADS);
  }

  /** Makes a change that need not outlive a crash. The next heartbeat saves it. */
  synchronized void change(Runnable change) {
    change.run();
  }

  /** Makes and saves a change that a resumed fleet must know of. */
  synchronized void commit(Runnable change) {
    change.run();
    putStatus();
    files.saveSomewhere();
  }

  /** Saves for the last time, with checksums. Fails if the fleet had to be rescued. */
  private synchronized void end() {
    state = stopping ? StoredFolder.INTERRUPTED : StoredFolder.ENDED;
    putStatus();
    files.finish();
  }

  private synchronized void save() {
    putStatus();
    files.save();
  }

  @Override
  public void close() {
    lock.close();
  }

  private void putStatus() {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    long pid = ProcessHandle.current().pid();
    files.put(STATUS, Json.pretty(new Status(state, now, pid, hosts, Version.current().version())));
  }

  private static <T> T read(Path file, Class<T> type) throws IOException {
    return Json.value(Json.parse(Files.readString(file)), type);
  }

  private static List<String> folderNames(List<HostStatus> hosts) {
    return hosts.stream().map(host -> host.folder).toList();
  }

  private static List<HostStatus> hosts(FleetPlan plan) {
    Set<String> taken = new HashSet<>();
    List<HostStatus> hosts = new ArrayList<>();
    for (FleetPlan.Machine target : plan.targets()) {
      HostStatus host = new HostStatus();
      host.label = target.label();
      // A name with no dot cannot be hidden, lead upwards, or clash with a file of the fleet.
      String plain = target.label().replaceAll("[^A-Za-z0-9_]+", "-").replaceAll("^-|-$", "");
      String wanted =
          plain.isEmpty() ? "host" : plain.substring(0, Math.min(MAX_FOLDER_NAME, plain.length()));
      host.folder = Text.unused(wanted, taken);
      hosts.add(host);
    }
    return hosts;
  }

  private static FolderLock locked(Path path) throws IOException {
    Optional<FolderLock> lock = FolderLock.take(path);
    if (lock.isEmpty()) {
      throw new UnavailableException(
          "another gpubench is still driving %s. Let it finish, or kill -9 the process that %s"
              + " names, which leaves its runs going.",
          path, STATUS);
    }
    return lock.get();
  }
}
