package gpubench.device;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open GPU or CPU, through CUDA or OpenCL. Everything that compiles, allocates or launches goes
 * through this interface, so no other code needs to know the lane.
 *
 * <p>A device has one queue, whose work runs in order. Fills, copies and launches return at once,
 * and reads and writes wait for the queue. Only one thread may use a device at a time, except to
 * compile.
 *
 * <pre>{@code
 * try (Program program = device.compile(source);
 *     Buffer out = device.allocate(4 * 1024)) {
 *   Launch launch = program.kernel("fill").launch(Grid.line(4, 256), List.of(Argument.of(out)));
 *   long nanos = launch.awaitNanos();
 *   int[] words = out.read(0, 1024);
 * }
 * }</pre>
 */
public interface Device extends AutoCloseable {
  DeviceInfo info();

  /** Compiles and loads. Throws {@code CompileException} with the log if that fails. */
  Program compile(Source source);

  /** Loads a cubin or PTX that another process made of the source. Only CUDA can. */
  default Program load(Source source, byte[] image) {
    throw new UnsupportedOperationException("images");
  }

  /** Any thread but the one that opened the device must call this first. */
  default void attachThread() {}

  /** Compiles only to learn what the source declares. */
  Declarations inspect(Source source);

  /** Throws {@code OutOfMemoryException} if there is no room. The device then stays usable. */
  Buffer allocate(long bytes);

  /** Returns the size of all buffers that are open. */
  long allocatedBytes();

  /** Returns an estimate of how many more bytes can be allocated now. */
  long roomBytes();

  /** Returns the driver's limit for one buffer, which may be far below the memory's size. */
  default long largestBufferBytes() {
    return Long.MAX_VALUE;
  }

  /**
   * Sets how many bytes a miss in the L2 cache fetches, or the driver's default for 0. A change
   * waits for everything queued. Only CUDA has the setting.
   */
  default void setL2FetchBytes(int bytes) {}

  /**
   * Queues several launches as one, whose time runs from the start of the first to the end of the
   * last.
   */
  default Launch asOne(Supplier<Launch> queueing) {
    return queueing.get();
  }

  @Override
  void close();

  /** Compiled code that is loaded on the device. */
  interface Program extends AutoCloseable {
    Kernel kernel(String name);

    /** Waits for everything queued, and sets a global variable. Only CUDA has them. */
    default void setSymbol(String name, Argument value) {
      throw new UnsupportedOperationException("symbols");
    }

    /**
     * Queues a copy of a global variable from another program of the same source, unless the
     * compiler has dropped it from either.
     */
    default void copySymbol(Program from, String name, int bytes) {
      throw new UnsupportedOperationException("symbols");
    }

    /** Returns the binary's facts, with that entry point's registers if the driver tells them. */
    Binary binary(String entry);

    @Override
    void close();
  }

  /** The facts of a compiled program. */
  record Binary(
      String sha256, int bytes, String compiler, List<String> flags, @Nullable Integer registers) {}

  /** An entry point. It lives as long as its program. */
  interface Kernel {
    /** Queues the launch. Throws {@code CompileException} if the device refuses the grid. */
    Launch launch(Grid grid, List<Argument> arguments);
  }

  /** A queued launch. */
  interface Launch {
    Launch NONE = () -> 0;

    /** Waits for the launch, and returns its time by the device's events. Call it exactly once. */
    long awaitNanos();
  }

  /** Device memory. Offsets and lengths are in bytes. */
  interface Buffer extends AutoCloseable {
    Handle handle();

    long bytes();

    /** Queues a fill of the whole buffer. */
    void fill(int word);

    /** Queues a copy. */
    void copyTo(long offset, Buffer target, long targetOffset, long length);

    /** Waits for everything queued, and fills {@code target}, which lies outside Java's heap. */
    void download(long offset, MemorySegment target);

    /** Waits for everything queued, and writes {@code source}, which lies outside Java's heap. */
    void upload(long offset, MemorySegment source);

    /** Waits for everything queued, and reads. */
    default int[] read(long offset, int words) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment target = arena.allocate(ValueLayout.JAVA_INT, words);
        download(offset, target);
        return target.toArray(ValueLayout.JAVA_INT);
      }
    }

    /** Waits for everything queued, and writes. */
    default void write(long offset, byte[] content) {
      try (Arena arena = Arena.ofConfined()) {
        upload(offset, arena.allocateFrom(ValueLayout.JAVA_BYTE, content));
      }
    }

    @Override
    void close();
  }
}
