package gpubench.run;

import gpubench.Progress;
import gpubench.device.DeviceInfo;
import gpubench.result.MemoryMap;
import gpubench.result.Run;
import gpubench.step.MapMemory;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The probe alone on one device, with no pack. */
public final class MemoryRun {
  private MemoryRun() {}

  /** What the command prints and stores. */
  public record Result(
      String status, DeviceInfo device, List<MemoryMap.Point> points, List<String> warnings) {}

  /** {@code save} gets the result after each point, and at the end. */
  public static void measure(
      MeasuringProcess process, MapMemory task, Progress progress, Consumer<Result> save) {
    DeviceLock lock = new DeviceLock(process.device, System.getenv());
    BiConsumer<String, MemoryMap> saveAs =
        (status, map) ->
            save.accept(
                new Result(
                    status,
                    process.device,
                    map.points(),
                    Stream.of(
                            process.otherUse().stream(),
                            lock.sharing().stream(),
                            map.warnings().stream())
                        .flatMap(lines -> lines)
                        .toList()));
    try (process) {
      saveAs.accept(
          Run.COMPLETE,
          process.open(lock, progress).call(task, soFar -> saveAs.accept(Run.RUNNING, soFar)));
    } finally {
      lock.release();
    }
  }
}
