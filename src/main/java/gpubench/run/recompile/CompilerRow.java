package gpubench.run.recompile;

import gpubench.child.task.CompileTasks;
import gpubench.device.BindingName;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.run.process.SupervisedChild;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table: a pack, a compiler and a target, with their samples or the reason for none.
 * Its fields are volatile because a signal may print the table at any time.
 */
final class CompilerRow {
  /** The stages of one sample. Those that were not timed are null. */
  record Sample(
      @Nullable Double generateMs,
      double compileMs,
      @Nullable Double loadMs,
      @Nullable Double firstHashMs) {
    double totalMs() {
      return Stream.of(generateMs, compileMs, loadMs, firstHashMs)
          .filter(Objects::nonNull)
          .mapToDouble(Double::doubleValue)
          .sum();
    }
  }

  final Pack pack;
  final Route route;
  final BindingName binding;

  /** The library of an NVRTC. */
  final @Nullable String library;

  /** Empty for OpenCL. */
  final String architecture;

  final List<Sample> cold = new CopyOnWriteArrayList<>();
  final List<Sample> cached = new CopyOnWriteArrayList<>();
  volatile @Nullable Sample first;
  volatile CompileTasks.@Nullable CompilerInfo tool;
  volatile @Nullable DeviceInfo device;
  volatile @Nullable String notLaunched;
  volatile @Nullable Integer binaryBytes;
  volatile @Nullable Integer registers;
  volatile @Nullable BenchException problem;
  volatile List<String> log = List.of();

  CompilerRow(
      Pack pack, Route route, BindingName binding, @Nullable String library, String architecture) {
    this.pack = pack;
    this.route = route;
    this.binding = binding;
    this.library = library;
    this.architecture = architecture;
  }

  /** Returns "timed", "skipped" if the compiler or device is absent, or the kind of failure. */
  String status() {
    return switch (problem) {
      case null -> cold.isEmpty() ? "skipped" : "timed";
      case UnavailableException _ -> "skipped";
      case WrongResultsException _ -> "wrong";
      case SupervisedChild.Hang _ -> "hung";
      default -> "failed";
    };
  }

  boolean isTimed() {
    return status().equals("timed");
  }

  boolean hasFailed() {
    return !isTimed() && !status().equals("skipped");
  }

  /** Says why the row has no timing. A failure is followed by what the compiler printed. */
  String reasonAndLog() {
    String reason =
        switch (problem) {
          case null -> "it was not reached";
          case SupervisedChild.Hang _ -> "no answer in time. If it is only slow, raise --timeout.";
          case BenchException error -> error.getMessage();
        };
    return hasFailed() && !log.isEmpty() ? reason + "\n" + String.join("\n", log) : reason;
  }

  /** Returns a name such as "nvrtc-ptx 12.8 (jni)". */
  String title() {
    String version = version() == null ? "" : " " + version();
    return Text.word(route) + version + (binding == BindingName.JNI ? " (jni)" : "");
  }

  @Nullable String version() {
    if (route == Route.OPENCL) {
      return device == null ? null : device.driver();
    }
    return tool == null ? null : tool.version().toString();
  }

  String target() {
    if (route == Route.OPENCL) {
      return device == null ? "none" : device.title();
    }
    return route == Route.NVRTC_PTX ? architecture.replace("sm_", "compute_") : architecture;
  }
}
