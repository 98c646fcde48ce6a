package gpubench.device;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open device with one in-order queue. Use it from the thread that opened it. */
public interface Device extends AutoCloseable {
  DeviceInfo info();

  /**
   * Compiles and loads. Fails with {@code COMPILE_ERROR} and the log; {@code title} names the
   * source there.
   */
  Program compile(String title, String source);

  /** Fails with {@code OUT_OF_MEMORY} and the reason, leaving the device usable. */
  Buffer allocate(long bytes);

  /** About the largest buffer that {@link #allocate} would give now. */
  long roomBytes();

  /**
   * How much a miss in the L2 cache fetches, for this context alone; 0 is the driver's own choice.
   * A change waits for everything queued. Only CUDA has the setting.
   */
  default void setL2FetchBytes(int bytes) {}

  @Override
  void close();

  /** Loaded code. */
  interface Program extends AutoCloseable {
    Kernel kernel(String name);

    /**
     * What the compiler made, with the registers of that entry point where the driver tells them.
     */
    Binary binary(String entry);

    @Override
    void close();
  }

  /** The facts of a compiled program. */
  record Binary(
      String sha256, int bytes, String compiler, List<String> flags, @Nullable Integer registers) {}

  /** An entry point. It lives as long as its program. */
  interface Kernel {
    /** Queues the launch and returns at once. A refused group size is a {@code COMPILE_ERROR}. */
    Launch launch(int groups, int groupSize, List<Argument> arguments);
  }

  /** A queued launch. */
  interface Launch {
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

    @Override
    void close();
  }
}
