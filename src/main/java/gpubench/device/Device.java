package gpubench.device;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open device with one in-order queue. Threads must take turns with it, except to compile. */
public interface Device extends AutoCloseable {
  DeviceInfo info();

  /** Compiles and loads. Fails with {@code COMPILE_ERROR} and the log. */
  Program compile(Source source);

  /** Loads a cubin or PTX that another process made of the source. Only CUDA can. */
  default Program load(Source source, byte[] image) {
    throw new UnsupportedOperationException("images");
  }

  /** Any thread but the one that opened the device must call this first. */
  default void attachThread() {}

  /** Compiles only to learn what the source declares. */
  Declarations inspect(Source source);

  /** Fails with {@code OUT_OF_MEMORY} and the reason, leaving the device usable. */
  Buffer allocate(long bytes);

  /** Returns the size of all buffers that are open. */
  long allocatedBytes();

  /** About how much more {@link #allocate} would give now, in all. */
  long roomBytes();

  /** The driver's limit for one buffer, which may be far below the memory's size. */
  default long largestBufferBytes() {
    return Long.MAX_VALUE;
  }

  /**
   * How much a miss in the L2 cache fetches, for this context alone; 0 is the driver's own choice.
   * A change waits for everything queued. Only CUDA has the setting.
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

  /** Loaded code. */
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
    /** Queues the launch and returns at once. A refused grid is a {@code COMPILE_ERROR}. */
    Launch launch(Grid grid, List<Argument> arguments);
  }

  /** A queued launch. */
  interface Launch {
    Launch NONE = () -> 0;

    /** Waits, and gives the time by device events. Call it exactly once. */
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

    /** Waits for everything queued, and reads. */
    int[] read(long offset, int words);

    /** Waits for everything queued, and writes. */
    void write(long offset, byte[] content);

    @Override
    void close();
  }
}
