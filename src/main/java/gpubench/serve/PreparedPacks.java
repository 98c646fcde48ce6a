package gpubench.serve;

import static java.util.Objects.requireNonNull;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The packs that the client has named, and the one in use. They are prepared one after another. The
 * device keeps only a few, and one that it has let go is prepared again when it is used.
 */
final class PreparedPacks {
  private static final int MOST_QUEUED = 16;
  private static final int MOST_UNUSED = 8;
  private static final int MOST_REMEMBERED = 4096;

  /** {@code where} is the real folder or a built-in name. A failed pack has no digest. */
  private record Known(String where, @Nullable String sha256) {}

  /** A pack on its way. One that is only being brought back gets no reply of its own. */
  private record Order(Pack pack, String where, boolean announced) {}

  private final WorkerProcess process;
  private final Replies replies;
  private final SequencedMap<String, Known> knownByName = new LinkedHashMap<>();
  private final Map<String, Pack> readyBySha256 = new HashMap<>();
  private final Deque<String> unusedSha256 = new ArrayDeque<>();
  private final Queue<Order> orders = new ArrayDeque<>();
  private boolean preparing;
  private long preparingSince;
  private Pack current;

  PreparedPacks(WorkerProcess process, String firstWhere, Replies replies) {
    this.process = process;
    this.replies = replies;
    current = process.firstPack();
    knownByName.put(nameOf(current), new Known(place(firstWhere), current.sha256()));
    readyBySha256.put(current.sha256(), current);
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
      // The folder was meant to hold something new, so its old pack must not pass for that.
      knownByName.replaceAll(
          (_, known) -> known.where().equals(where) ? new Known(where, null) : known);
      replies.error(
          "prepare " + named + ": ",
          new BadInputException(e.getMessage().replaceFirst("^prepare: ", "")));
    }
  }

  /** Switches and gives true, or gives false while the pack is on its way. */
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
    if (!process.isReady(known.sha256())) {
      orders.add(new Order(bringBack(known), known.where(), false));
      return false;
    }
    current = requireNonNull(readyBySha256.get(known.sha256()));
    unusedSha256.remove(known.sha256());
    return true;
  }

  /** Starts the next pack or asks after the one in hand, without waiting. */
  void advance() {
    Order order = orders.peek();
    if (order == null) {
      return;
    }
    try {
      if (!preparing) {
        preparingSince = System.nanoTime();
      }
      if (preparing ? process.isPrepared(order.pack()) : process.isReady(order.pack().sha256())) {
        finish(order);
      } else if (!preparing) {
        start(order.pack());
      }
    } catch (BenchException e) {
      preparing = false;
      if (e instanceof OutOfMemoryException && keepUnused(0)) {
        return;
      }
      fail(e, e instanceof StoppedException);
    }
  }

  /** Blames a job's fault on the pack being prepared, if any, and starts afresh without it. */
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
    process.startPreparing(pack);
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
      process.restart(current);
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

  /** Frees the used packs and all but the newest unused ones, and says whether it freed any. */
  private boolean keepUnused(int most) {
    while (unusedSha256.size() > most) {
      unusedSha256.removeLast();
    }
    readyBySha256
        .keySet()
        .removeIf(sha256 -> !sha256.equals(current.sha256()) && !unusedSha256.contains(sha256));
    return process.keepOnly(readyBySha256.keySet());
  }

  private Pack bringBack(Known known) {
    Pack pack =
        process.firstPack().sha256().equals(known.sha256())
            ? process.firstPack()
            : find(known.where());
    if (!pack.sha256().equals(known.sha256())) {
      throw new BadInputException(
          "it has left the device, and " + known.where() + " has changed since. Prepare it again.");
    }
    return pack;
  }

  /** The same however a client spells it, and even once its manifest is gone. */
  private static String place(String named) {
    try {
      return Packs.folderOf(named).orElse(Path.of(named)).toRealPath().toString();
    } catch (IOException | InvalidPathException e) {
      return named;
    }
  }

  private static Pack find(String where) {
    try {
      return Packs.find(where, "prepare");
    } catch (InvalidPathException e) {
      throw Text.invalid("prepare", where, "a path that this system can read");
    }
  }
}
