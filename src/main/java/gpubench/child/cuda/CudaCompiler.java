package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.CudaVersion;
import gpubench.device.Declarations;
import gpubench.device.Source;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns CUDA source into code that the driver loads. It needs no card. */
public interface CudaCompiler {
  /** Has the assembler say in the log what each kernel takes. */
  String VERBOSE = "--ptxas-options=-v";

  /** What a compile gave. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Output(byte[] image, String log) {
    /** Reads an entry point's registers from the log of a {@link #VERBOSE} compile to a cubin. */
    public Optional<Integer> registers(String entry) {
      String last = entry.substring(entry.lastIndexOf(':') + 1);
      return Pattern.compile("(?s)entry function '([^']+)'.*?Used (\\d+) registers")
          .matcher(log)
          .results()
          .filter(
              used ->
                  StableNames.of(used.group(1)).equals(entry)
                      || used.group(1).contains(last.length() + last))
          .map(used -> Integer.valueOf(used.group(2)))
          .findFirst();
    }
  }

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
  default byte[] compile(Source source, String target) {
    return compileWithLog(source, target).image();
  }

  Output compileWithLog(Source source, String target);

  /** The same compiler, free to use its cache if it has one. */
  default CudaCompiler caching() {
    return this;
  }

  /** Compiles only to learn what the source declares. */
  default Declarations inspect(Source source, String target) {
    return Ptx.declarations(
        new String(
            compile(
                source.withOption("-D" + Declarations.INSPECTING),
                target.replace("sm_", "compute_")),
            UTF_8));
  }

  /** The options of a compile for that target, the source's own among them. */
  List<String> flags(Source source, String target);

  default String title() {
    return name() + " " + version();
  }
}
