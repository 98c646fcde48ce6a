package gpubench.serve;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.WorkerTasks.Adopt;
import gpubench.child.task.WorkerTasks.Drop;
import gpubench.child.task.WorkerTasks.IsPrepared;
import gpubench.child.task.WorkerTasks.StartPreparing;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.serve.Serve.Replies;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The packs that the client has named, and the one in use. They are prepared one after another. The
 * device keeps only a few, and a pack that it has dropped is prepared again when it is next used.
 */
final class PreparedPacks {
  private static final int MOST_QUEUED = 16;
  private static final int MOST_UNUSED = 8;
  private static final int MOST_REMEMBERED = 4096;

  /** {@code where} is the real folder or a built-in name. A pack that failed has no SHA-256. */
  private record Known(String where, @Nullable String sha256) {}

  /** A pack that waits to be prepared. The client gets a reply only if it has asked for that. */
  private record Order(Pack pack, String where, boolean announced) {}

  private final Bench bench;
  private final DeviceInfo device;
  private final Serve.FirstPack first;
  private final Replies replies;
  private final SequencedMap<String, Known> knownByName = new LinkedHashMap<>();
  private final Map<String, Pack> readyBySha256 = new HashMap<>();
  private final Deque<String> unusedSha256 = new ArrayDeque<>();
  private final Queue<Order> orders = new ArrayDeque<>();
  private boolean preparing;
  private long preparingSince;
  private Pack current;

  PreparedPacks(Bench bench, DeviceInfo device, Serve.FirstPack first, Replies replies) {
    this.bench = bench;
    this.device = device;
    this.first = first;
    this.replies = replies;
    current = first.pack();
    knownByName.put(nameOf(current), new Known(place(first.named()), current.sha256()));
    readyBySha256.put(current.sha256(), current);
    bench.call(new Adopt(first.handle()));
  }

  Pack current() {
    return current;
  }

  boolean isBusy() {
    return !orders.isEmpty();
  }

  boolean isFull() {
    return orders.size() >= MOST_QUEUED;
  }

  void prepare(String named) {
    String where = place(named);
    try {
      orders.add(new Order(find(named), where, true));
    } catch (BenchException e) {
      // The client expects a new pack from this folder, so a later "use" must not get the old one.
      knownByName.replaceAll(
          (_, known) -> known.where().equals(where) ? new Known(where, null) : known);
      String reason = e.getMessage().replaceFirst("^prepare: ", "");
      replies.error("prepare " + named + ": ", new BadInputException(reason));
    }
  }

  /** Switches to the pack and returns true, or returns false while it is still being prepared. */
  boolean use(String name) {
    if (orders.stream().anyMatch(order -> nameOf(order.pack()).equals(name))) {
      return false;
    }
    Known known = knownByName.get(name);
    if (known == null || known.sha256() == null) {
      throw new BadInputException(
          "%s. Pack %s stays in use.",
          known == null ? "no pack of that name has been prepared" : "its prepare failed",
          current.name());
    }
    Pack ready = readyBySha256.get(known.sha256());
    if (ready == null) {
      orders.add(new Order(bringBack(known), known.where(), false));
      return false;
    }
    current = ready;
    unusedSha256.remove(known.sha256());
    return true;
  }

  /** Starts to prepare the next pack, or asks whether the present one is ready. It never waits. */
  void advance() {
    Order order = orders.peek();
    if (order == null) {
      return;
    }
    try {
      if (!preparing) {
        preparingSince = System.nanoTime();
        if (readyBySha256.containsKey(order.pack().sha256())) {
          finish(order);
        } else {
          start(order.pack());
        }
      } else if (bench.call(new IsPrepared())) {
        finish(order);
      }
    } catch (BenchException e) {
      preparing = false;
      if (e instanceof OutOfMemoryException && keepUnused(0)) {
        return;
      }
      fail(e, e instanceof StoppedException);
    }
  }

  /** Blames a job's fault on the pack being prepared and restarts, or returns false if none is. */
  boolean recoversFrom(BenchException fault) {
    boolean suspect = preparing;
    if (suspect) {
      fail(fault, true);
    }
    return suspect;
  }

  static String nameOf(Pack pack) {
    return Replies.word(pack.name());
  }

  private void start(Pack pack) {
    keepUnused(MOST_UNUSED - 1);
    bench.call(new StartPreparing(pack, variantOf(pack)));
    preparing = true;
    // Left to itself, this process would let its heap grow for a hundred packs before it collects.
    System.gc();
  }

  private void finish(Order order) {
    Pack pack = order.pack();
    end(order, pack.sha256());
    readyBySha256.put(pack.sha256(), pack);
    unusedSha256.remove(pack.sha256());
    unusedSha256.addFirst(pack.sha256());
    if (order.announced()) {
      replies.send("prepared " + nameOf(pack) + " " + Replies.millisSince(preparingSince));
    }
  }

  private void fail(BenchException error, boolean restarts) {
    Order order = orders.element();
    end(order, null);
    replies.error("prepare " + nameOf(order.pack()) + ": ", error);
    if (restarts) {
      replies.note("starting the device afresh with pack " + current.name());
      // The fault may have ruined the context or the dataset.
      bench.checkpoint().restart();
      PackHandle handle = bench.load(current);
      bench.call(new BuildAndGate(handle, variantOf(current))).requirePassed(current);
      bench.call(new Adopt(handle));
      readyBySha256.keySet().retainAll(Set.of(current.sha256()));
    }
  }

  private void end(Order order, @Nullable String sha256) {
    orders.remove();
    preparing = false;
    knownByName.putLast(nameOf(order.pack()), new Known(order.where(), sha256));
    if (knownByName.size() > MOST_REMEMBERED) {
      knownByName.pollFirstEntry();
    }
  }

  /** Frees all packs but the current and the newest unused ones, and says if it freed any. */
  private boolean keepUnused(int most) {
    while (unusedSha256.size() > most) {
      unusedSha256.removeLast();
    }
    List<String> dropped = new ArrayList<>(readyBySha256.keySet());
    dropped.remove(current.sha256());
    dropped.removeAll(unusedSha256);
    for (String sha256 : dropped) {
      readyBySha256.remove(sha256);
      bench.call(new Drop(sha256));
    }
    return !dropped.isEmpty();
  }

  /** A later pack runs in the variant that was tuned for the first, if it has that variant. */
  private Variant variantOf(Pack pack) {
    boolean hasIt =
        pack.shapes().equals(first.pack().shapes())
            || pack.offers(device.features(), first.variant());
    return hasIt ? first.variant() : Variant.DEFAULT;
  }

  private Pack bringBack(Known known) {
    Pack pack = first.pack().sha256().equals(known.sha256()) ? first.pack() : find(known.where());
    if (!pack.sha256().equals(known.sha256())) {
      throw new BadInputException(
          "it has left the device, and " + known.where() + " has changed since. Prepare it again.");
    }
    return pack;
  }

  /** Returns one spelling of a pack's folder, even if its manifest is gone. */
  private static String place(String named) {
    try {
      return Packs.folderOf(named).orElse(Path.of(named)).toRealPath().toString();
    } catch (IOException | InvalidPathException e) {
      return named;
    }
  }

  private static Pack find(String where) {
    try {
      return Packs.find(new Setting("prepare", where));
    } catch (InvalidPathException e) {
      throw Text.invalid("prepare", where, "a path that this system can read");
    }
  }
}
