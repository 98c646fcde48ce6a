package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.CudaVersion;
import gpubench.device.Declarations;
import gpubench.device.KernelResources;
import gpubench.device.Source;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** NVRTC or nvcc: turns CUDA source into code that the driver can load. It needs no card. */
public interface CudaCompiler {
  /** The option that makes the assembler log each kernel's use of registers and memory. */
  String VERBOSE = "--ptxas-options=-v";

  /** A cubin or PTX, and the compiler's log. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Output(byte[] image, String log) {
    /** Reads an entry point's needs from the log of a {@link #VERBOSE} compile to a cubin. */
    public Optional<KernelResources> resources(String entry) {
      String last = entry.substring(entry.lastIndexOf(':') + 1);
      Matcher used =
          Pattern.compile("(?s)entry function '([^']+)'.*?Used (\\d+) registers[^\\n]*")
              .matcher(log);
      while (used.find()) {
        String name = used.group(1);
        // A mangled C++ name has the length of each part in front of that part.
        if (Ptx.stableName(name).equals(entry) || name.contains(last.length() + last)) {
          return Optional.of(
              new KernelResources(
                  Integer.parseInt(used.group(2)),
                  bytesOf("spill stores", used.group()),
                  bytesOf("smem", used.group())));
        }
      }
      return Optional.empty();
    }

    /** The assembler leaves out what a kernel does not use. */
    private static int bytesOf(String what, String report) {
      Matcher bytes = Pattern.compile("(\\d+) bytes " + what).matcher(report);
      return bytes.find() ? Integer.parseInt(bytes.group(1)) : 0;
    }
  }

  /** Returns "NVRTC" or "nvcc". */
  String name();

  CudaVersion version();

  String path();

  /** Returns the name of the binding that calls it. A program such as nvcc has none. */
  default @Nullable String binding() {
    return null;
  }

  /** Returns the architectures that it can compile for, as numbers: 90 is sm_90. */
  List<Integer> architectures();

  /**
   * Returns a cubin for a target such as "sm_90", and NUL-terminated PTX for one such as
   * "compute_90". Throws {@code CompileException} with the log if that fails.
   */
  default byte[] compile(Source source, String target) {
    return compileWithLog(source, target).image();
  }

  Output compileWithLog(Source source, String target);

  /** Returns the same compiler with its cache of compiled code turned on, if it has one. */
  default CudaCompiler caching() {
    return this;
  }

  /** Compiles only to learn what the source declares. */
  default Declarations inspect(Source source, String target) {
    Source marked = source.withOption("-D" + Declarations.INSPECTING);
    return Ptx.declarations(new String(compile(marked, target.replace("sm_", "compute_")), UTF_8));
  }

  /** Returns all options of a compile for the target, including the source's own. */
  List<String> flags(Source source, String target);

  default String title() {
    return name() + " " + version();
  }
}
