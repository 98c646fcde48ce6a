package gpubench.compiler;

import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.device.cuda.CudaCard;
import gpubench.device.cuda.CudaVersion;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.result.Compiler;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The native side of {@code recompile}: each stage from a new source to its first hash, timed by
 * itself.
 */
public interface Recompiler {
  /** Where each lane would launch. A lane with no device has the reason instead. */
  record Places(
      @Nullable DeviceInfo cuda,
      @Nullable CudaCard card,
      @Nullable DeviceInfo openCl,
      Map<Lane.Name, String> problems) {}

  /** {@code binding} is the one that calls a library. */
  record Tool(String title, CudaVersion version, String path, @Nullable String binding) {}

  /**
   * One program in one shape, made unlike any other by the salt. Each wait for a compiler may take
   * that many seconds.
   */
  record Attempt(Pack pack, Shape shape, long salt, int patienceSeconds) {}

  /** The image is in Base64. An OpenCL program has none, and stays in the process. */
  record Compiled(
      double millis, String image, @Nullable Integer bytes, @Nullable Integer registers) {}

  /** What followed the compile. The hash was right. */
  record Launched(double loadMs, double firstHashMs, Device.@Nullable Binary binary) {}

  Places places(DeviceChoice choice);

  /** The paths of those named, or else of one of each version found. */
  List<String> nvrtcLibraries(List<Setting> named);

  /** Finds nvcc, or loads the first NVRTC, for {@link #compileForCuda}. */
  Tool chooseCompiler(Compiler kind, String architecture, boolean caching, int patienceSeconds);

  /** Needs no card. */
  Compiled compileForCuda(Attempt attempt, String target);

  /** On the open device. */
  Compiled compileForOpenCl(Attempt attempt);

  /** Builds the pack's tables on the open device, for it and its later programs. */
  void buildTables(Pack first, int datasetMib);

  /** Loads what was compiled and hashes a known warp, or fails with {@code WRONG_RESULTS}. */
  Launched firstHash(Attempt attempt, String image, Vectors.Warp known, boolean withBinary);
}
