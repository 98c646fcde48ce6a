package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.PatternCheck;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.Watchdog;
import gpubench.child.probe.Probe;
import gpubench.child.sensors.Sensors;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.results.health.Bandwidth;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.MemoryFindings;
import gpubench.results.health.Transfer;
import gpubench.system.Awaited;
import gpubench.system.error.RefusalException;
import gpubench.system.error.WrongResultsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** The tasks of a health check, apart from the hashing, which a run's tasks do. */
public final class HealthTasks {
  private HealthTasks() {}

  /** Reads the driver's records of faults. The device need not be open, or even working. */
  public record ReadRecords(DeviceInfo device) implements Task<DriverRecords> {
    @Override
    public DriverRecords run(DeviceContext context) {
      context.supervisor.expect(Awaited.SENSORS, Watchdog.COMPILE_SECONDS);
      DriverRecords records =
          context
              .monitor(device)
              .map(card -> card.sensors.faultRecords())
              .orElse(DriverRecords.NONE);
      context.supervisor.expect(Awaited.DRIVER, Watchdog.COMPILE_SECONDS);
      return records;
    }
  }

  /** Tests the memory with patterns, and reports what it has found after each of them. */
  public record TestMemory() implements Task<MemoryFindings> {
    // The driver needs some memory for each launch, and so does a desktop on the same card.
    private static final long MOST_SPARE_MIB = 256;
    private static final int SPARE_DIVISOR = 32;
    private static final long MOST_MIB_OF_A_CPU = 4096;

    @Override
    public MemoryFindings run(DeviceContext context) {
      PatternCheck test = new PatternCheck(context.device());
      return closeAfter(test::close, () -> test.run(mibToTest(context), context::report));
    }

    private static long mibToTest(DeviceContext context) {
      DeviceInfo device = context.deviceInfo();
      long free = freeMib(context);
      if (device.isPlugInCard()) {
        return free - Math.min(MOST_SPARE_MIB, Math.ceilDiv(free, SPARE_DIVISOR));
      }
      // The host keeps running in the same memory, and may need more of it at any moment.
      return context.device().isCpu() ? Math.min(free / 3, MOST_MIB_OF_A_CPU) : free / 3;
    }
  }

  /** Measures how fast the memory can be read in order, for a few seconds. */
  public record MeasureBandwidth() implements Task<Bandwidth> {
    // The table must be far larger than any cache.
    private static final int TABLE_MIB = 4096;
    private static final int TABLE_MIB_OF_A_CPU = 1024;
    private static final double SECONDS = 2;

    @Override
    public Bandwidth run(DeviceContext context) {
      OpenDevice device = context.device();
      long fits = Math.min(freeMib(context) / 2, device.device.largestBufferBytes() >> 20);
      int mib = Math.clamp(fits, 1, device.isCpu() ? TABLE_MIB_OF_A_CPU : TABLE_MIB);
      Double peak = context.cuda.peakGbPerS(device.info()).orElse(null);
      Probe probe = new Probe(device, Integer.BYTES);
      return new Bandwidth(
          closeAfter(probe::close, () -> probe.streamAlone(mib, SECONDS)), peak, mib);
    }
  }

  /**
   * Copies random data to the device and back several times. It keeps the fastest copy in each
   * direction and the link's best state, since a card that was idle takes a moment to raise both.
   */
  public record MeasureTransfer() implements Task<Transfer> {
    private static final int MOST_MIB = 64;
    private static final int LEAST_ROUND_TRIPS = 4;
    private static final double SECONDS = 0.5;

    @Override
    public Transfer run(DeviceContext context) {
      long bytes = (long) Math.clamp(freeMib(context) / 2, 1, MOST_MIB) << 20;
      Device.Buffer buffer = context.device().allocate("transfer test's buffer", bytes);
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment sent = arena.allocate(bytes, Long.BYTES);
        for (long word = 0; word < bytes / Long.BYTES; word++) {
          sent.setAtIndex(ValueLayout.JAVA_LONG, word, context.device().random.nextLong());
        }
        MemorySegment received = arena.allocate(bytes, Long.BYTES);
        return closeAfter(buffer::close, () -> roundTrips(buffer, sent, received, context));
      }
    }

    private static Transfer roundTrips(
        Device.Buffer buffer, MemorySegment sent, MemorySegment received, DeviceContext context) {
      double toDevice = 0;
      double fromDevice = 0;
      boolean intact = true;
      List<Transfer.Link> links = new ArrayList<>();
      long start = context.clock.nanos();
      for (int trip = 0;
          trip < LEAST_ROUND_TRIPS || context.clock.secondsSince(start) < SECONDS;
          trip++) {
        context.device().working("copying data to the device and back");
        toDevice = Math.max(toDevice, gbPerS(() -> buffer.upload(0, sent), buffer, context));
        fromDevice =
            Math.max(fromDevice, gbPerS(() -> buffer.download(0, received), buffer, context));
        context.askTheSensors(Sensors::link).ifPresent(links::add);
        intact &= sent.mismatch(received) < 0;
      }
      Comparator<Transfer.Link> bySpeed = Comparator.comparingDouble(Transfer.Link::gbPerS);
      return new Transfer(toDevice, fromDevice, intact, links.stream().max(bySpeed).orElse(null));
    }

    private static double gbPerS(Runnable copy, Device.Buffer buffer, DeviceContext context) {
      long start = context.clock.nanos();
      copy.run();
      return (double) buffer.bytes() / Math.max(1, context.clock.nanos() - start);
    }
  }

  private static long freeMib(DeviceContext context) {
    return new DeviceTasks.FindFreeMemory().run(context);
  }

  /**
   * Does the work, and then frees its memory unless the device has failed and must be left alone.
   */
  private static <T> T closeAfter(Runnable close, Supplier<T> work) {
    T result;
    try {
      result = work.get();
    } catch (RefusalException | WrongResultsException e) {
      close.run();
      throw e;
    }
    close.run();
    return result;
  }
}
