package gpubench.run.recompile;

import gpubench.child.task.CompileTasks;
import gpubench.device.BindingName;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.run.process.SupervisedChild;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pack, a compiler and a target, with what was measured of them or why nothing was. */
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

  /** "timed", or "skipped" for what is not there, or how it went wrong. */
  String status() {
    BenchException error = problem;
    if (error == null) {
      return cold.isEmpty() ? "skipped" : "timed";
    }
    return switch (error) {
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

  String reason() {
    return Optional.ofNullable(problem)
        .map(BenchException::getMessage)
        .orElse("it was not reached");
  }

  /** As "nvrtc-ptx 12.8 (jni)". */
  String title() {
    return Text.word(route)
        + version().map(version -> " " + version).orElse("")
        + (binding == BindingName.JNI ? " (jni)" : "");
  }

  Optional<String> version() {
    return route == Route.OPENCL
        ? Optional.ofNullable(device).map(DeviceInfo::driver)
        : Optional.ofNullable(tool).map(found -> found.version().toString());
  }

  String target() {
    return route == Route.OPENCL
        ? Optional.ofNullable(device).map(DeviceInfo::title).orElse("none")
        : route.target(architecture);
  }
}
