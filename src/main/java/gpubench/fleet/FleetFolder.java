package gpubench.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.StoredFolder;
import gpubench.system.FolderLock;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.Version;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's folder: its plan.json, and the status.json from which it can resume. One process holds
 * the folder at a time. The hosts' threads change their status under this object's lock.
 */
final class FleetFolder implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final String PLAN = FolderKind.FLEET.mainFile;
  private static final String STATUS = StoredFolder.STATUS;
  private static final int MAX_FOLDER_NAME = 60;

  /**
   * The content of plan.json. The id keeps this fleet's jobs apart from other fleets' on a host.
   */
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
  private String state = "running";

  private FleetFolder(
      FolderWriter files, PlanFile stored, List<HostStatus> hosts, FolderLock lock) {
    this.files = files;
    destination = files.path();
    this.stored = stored;
    this.hosts = hosts;
    this.lock = lock;
  }

  /** Makes a new fleet's folder, and removes it again if the payload cannot be gathered. */
  static FleetFolder create(
      Path out, FleetPlan plan, Function<Path, Payload> gather, Progress user) {
    Instant now = Instant.now();
    FolderWriter files = FolderWriter.create(FolderKind.FLEET, out, now, user);
    Path path = files.path();
    try {
      String id =
          Text.stamp(now) + "-" + Text.hex(ThreadLocalRandom.current().nextLong()).substring(8);
      PlanFile stored = new PlanFile(FORMAT, id, plan, gather.apply(uploadsIn(path)));
      files.put(PLAN, Json.pretty(stored));
      FleetFolder folder = new FleetFolder(files, stored, hosts(plan), locked(path));
      folder.save();
      return folder;
    } catch (IOException | BenchException e) {
      Folders.discard(path);
      throw e instanceof IOException cause
          ? new BadInputException("cannot write to " + path, cause, "Give --out another folder.")
          : BenchException.from(e);
    }
  }

  static FleetFolder open(Path path, Progress user) {
    try {
      PlanFile stored =
          Json.value(Json.parse(Files.readString(path.resolve(PLAN))), PlanFile.class);
      FolderLock lock = locked(path);
      List<HostStatus> hosts =
          Json.value(Json.parse(Files.readString(path.resolve(STATUS))), Status.class).hosts();
      if (!folderNames(hosts).equals(folderNames(hosts(stored.plan())))) {
        throw new IllegalArgumentException("other hosts");
      }
      FolderWriter files = FolderWriter.reopen(FolderKind.FLEET, path, user);
      // The files directly in the folder are all written again, apart from the plan.
      files.keep(FolderSearch.at(path).getFirst(), name -> name.equals(PLAN) || name.contains("/"));
      return new FleetFolder(files, stored, hosts, lock);
    } catch (JsonProcessingException | IllegalArgumentException | NullPointerException e) {
      throw new BadInputException(
          "%s has a %s or %s that is damaged, or of a newer gpubench. Resume it with the gpubench"
              + " that started it, or start a new fleet.",
          path, PLAN, STATUS);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot resume " + path,
          e,
          "Give --resume a fleet-<date> folder, which holds " + PLAN + ".");
    }
  }

  FleetPlan plan() {
    return stored.plan();
  }

  Path uploadsFolder() {
    return uploadsIn(destination);
  }

  Path of(HostStatus host) {
    return files.path().resolve(host.folder);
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

  synchronized <T> T read(Supplier<T> reader) {
    return reader.get();
  }

  /** Saves for the last time, with checksums. Fails if the fleet had to be rescued. */
  synchronized void end(String how) {
    state = how;
    putStatus();
    files.finish();
  }

  synchronized void save() {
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

  private static List<String> folderNames(List<HostStatus> hosts) {
    return hosts.stream().map(host -> host.folder).toList();
  }

  private static Path uploadsIn(Path path) {
    return path.resolve(".cargo");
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
