package gpubench.child.opencl;

import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import gpubench.system.error.UnavailableException;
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
  private static final String TOOL = "NVIDIA OpenCL";

  private NvidiaVendorFile() {}

  /** Must come before the loader's first call. Returns the state of things, for {@code devices}. */
  static Lane.Dependency supply(OpenClBinding binding, Installations installations) {
    VendorFiles installed = new VendorFiles(installations);
    Path vendors = installed.folder();
    if (installed.variableNamesOneDriver()) {
      return new Lane.Dependency(
          TOOL,
          false,
          "not sought, since "
              + VendorFiles.VARIABLE
              + " names one driver. Unset it to use them all.");
    }
    Optional<MissingLibrary> failure = binding.whyNotLoaded(LIBRARY);
    if (failure.isPresent()) {
      String fixIfAbsent =
          "For an NVIDIA card, install the driver's OpenCL part, or in a container add 'compute' to"
              + " NVIDIA_DRIVER_CAPABILITIES.";
      return new Lane.Dependency(TOOL, false, failure.get().withFix(fixIfAbsent).getMessage());
    }
    List<String> libraries = installed.libraries();
    if (libraries.stream().anyMatch(library -> library.contains("libnvidia-opencl"))) {
      return new Lane.Dependency(TOOL, true, LIBRARY + ", named in " + vendors);
    }
    Path copy = Folders.temporary();
    try {
      for (int i = 0; i < libraries.size(); i++) {
        Files.writeString(copy.resolve(i + ".icd"), libraries.get(i) + "\n");
      }
      Files.writeString(copy.resolve("nvidia.icd"), LIBRARY + "\n");
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot write a vendor file in " + copy, e, "Set TMPDIR to a folder with room.");
    }
    // Some loaders join folder and file name with nothing between.
    binding.libc().setenv(VendorFiles.VARIABLE, copy + "/");
    return new Lane.Dependency(
        TOOL,
        true,
        LIBRARY + ", through a private vendor file, since " + vendors + " has none for it");
  }
}
