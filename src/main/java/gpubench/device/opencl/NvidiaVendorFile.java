package gpubench.device.opencl;

import gpubench.Failure;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Containers get NVIDIA's OpenCL library without the file that tells the ICD loader of it. This
 * points the loader at a private copy of the vendors folder that has one.
 */
final class NvidiaVendorFile {
  private static final String LIBRARY = "libnvidia-opencl.so.1";
  private static final String VARIABLE = "OCL_ICD_VENDORS";
  private static final String TOOL = "NVIDIA OpenCL";

  private NvidiaVendorFile() {}

  /** Must come before the loader's first call. Returns the state of things, for {@code devices}. */
  static Lane.Tool supply(OpenClBinding binding, Installations installations) {
    Optional<String> chosen = installations.variable(VARIABLE);
    Path vendors =
        chosen
            .or(() -> installations.variable("OPENCL_VENDOR_PATH"))
            .map(Path::of)
            .orElse(installations.root().resolve("etc/OpenCL/vendors"));
    if (chosen.isPresent() && !Files.isDirectory(vendors)) {
      return new Lane.Tool(
          TOOL,
          false,
          "not sought, since " + VARIABLE + " names one driver. Unset it to use them all.");
    }
    if (!binding.loads(LIBRARY)) {
      return new Lane.Tool(
          TOOL,
          false,
          LIBRARY
              + " does not load. For an NVIDIA card, install the driver's OpenCL part, or in a"
              + " container add 'compute' to NVIDIA_DRIVER_CAPABILITIES.");
    }
    List<Path> files = Folders.list(vendors, "*.icd");
    if (files.stream().anyMatch(file -> Folders.systemValue(file).contains("libnvidia-opencl"))) {
      return new Lane.Tool(TOOL, true, LIBRARY + ", named in " + vendors);
    }
    Path copy = Folders.temporary();
    try {
      for (int i = 0; i < files.size(); i++) {
        Files.writeString(copy.resolve(i + ".icd"), Folders.systemValue(files.get(i)) + "\n");
      }
      Files.writeString(copy.resolve("nvidia.icd"), LIBRARY + "\n");
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.error(
          "cannot write a vendor file in " + copy, e, "Set TMPDIR to a folder with room.");
    }
    // Some loaders join folder and file name with nothing between.
    binding.libc().setenv(VARIABLE, copy + "/");
    return new Lane.Tool(
        TOOL,
        true,
        LIBRARY + ", through a private vendor file, since " + vendors + " has none for it");
  }
}
