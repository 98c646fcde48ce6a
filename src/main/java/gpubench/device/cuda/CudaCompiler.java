package gpubench.device.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.Declarations;
import gpubench.device.Source;
import java.util.List;
import java.util.Optional;

/** Turns CUDA source into code that the driver loads. It needs no card. */
public interface CudaCompiler {
  /** "NVRTC" or "nvcc". */
  String name();

  CudaVersion version();

  String path();

  /** The binding that calls it, if it is a library. */
  Optional<String> binding();

  /** As numbers: 90 is sm_90. */
  List<Integer> architectures();

  /**
   * A cubin for a target such as "sm_90", and NUL-terminated PTX for one such as "compute_90".
   * Fails with {@code COMPILE_ERROR} and the log.
   */
  byte[] compile(Source source, String target);

  /** Compiles only to learn what the source declares. */
  default Declarations inspect(Source source, String target) {
    return Ptx.declarations(new String(compile(source, target.replace("sm_", "compute_")), UTF_8));
  }

  /** The options of a compile for that target, the source's own among them. */
  List<String> flags(Source source, String target);

  default String title() {
    return name() + " " + version();
  }

  static boolean isPtx(String target) {
    return target.startsWith("compute_");
  }
}
