package gpubench.device;

import java.util.List;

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

  @Override
  void close();

  /** Loaded code. */
  interface Program extends AutoCloseable {
    Kernel kernel(String name);

    @Override
    void close();
  }

  /** An entry point. It lives as long as its program. */
  interface Kernel {
    /** Queues the launch and returns at once. */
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
