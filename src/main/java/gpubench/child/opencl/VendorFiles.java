package gpubench.child.opencl;

import gpubench.device.Installations;
import gpubench.device.Lane.Dependency;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The .icd files, each of which tells the OpenCL loader of one installed driver's library. */
record VendorFiles(Installations installations) {
  /** Names a folder of vendor files, one such file, or a driver's library. */
  static final String VARIABLE = "OCL_ICD_VENDORS";

  private static final String NVIDIA = "libnvidia-opencl.so.1";

  private Path folder() {
    return installations.variable(VARIABLE).map(Path::of).orElseGet(this::usualFolder);
  }

  private boolean variableNamesOneDriver() {
    return installations.variable(VARIABLE).isPresent() && !Files.isDirectory(folder());
  }

  /** Returns the libraries that the loader is told to load. */
  List<String> libraries() {
    List<Path> files = Folders.list(folder(), "*.icd");
    if (variableNamesOneDriver()) {
      Path named = folder();
      if (!named.toString().endsWith(".icd")) {
        return List.of(named.toString());
      }
      files = List.of(Files.exists(named) ? named : usualFolder().resolve(named));
    }
    return files.stream()
        .flatMap(file -> Folders.systemValue(file).lines().limit(1))
        .filter(library -> !library.contains("\0"))
        .toList();
  }

  /**
   * Names each driver that does not load, with the reason and the fix. The OpenCL loader passes
   * over such a driver in silence.
   */
  List<String> failures(OpenClBinding binding) {
    List<String> libraries = libraries();
    boolean chosenByUser = installations.variable(VARIABLE).isPresent();
    String fixIfAbsent =
        chosenByUser
            ? "Install the missing file, or correct " + VARIABLE + "."
            : "Install the missing file, or the OpenCL driver for the device that you want.";
    if (libraries.isEmpty() && chosenByUser) {
      String fix =
          "Correct it, or unset it. If no driver is installed, install the card's OpenCL driver, or"
              + " pocl-opencl-icd to use the CPU.";
      return List.of(VARIABLE + " is " + folder() + ", which names no driver. " + fix);
    }
    List<String> failures = new ArrayList<>();
    for (String library : libraries) {
      Optional<MissingLibrary> failure = binding.whyNotLoaded(library);
      if (failure.isPresent()) {
        String why = failure.get().withFix(fixIfAbsent).getMessage();
        failures.add("the driver " + library + " does not load: " + why);
      }
    }
    return failures;
  }

  /**
   * Makes sure that the loader knows of NVIDIA's driver, and says how that stands. Containers get
   * the driver's library without its vendor file, so the loader is then pointed at a private copy
   * of the folder that has one. This must be called before the loader's first call.
   */
  Dependency supplyNvidia(OpenClBinding binding) {
    String name = "NVIDIA OpenCL";
    if (variableNamesOneDriver()) {
      String why = "not sought, since " + VARIABLE + " names one driver. Unset it to use them all.";
      return new Dependency(name, false, why);
    }
    Optional<MissingLibrary> failure = binding.whyNotLoaded(NVIDIA);
    if (failure.isPresent()) {
      String fixIfAbsent =
          "For an NVIDIA card, install the driver's OpenCL part, or in a container add 'compute' to"
              + " NVIDIA_DRIVER_CAPABILITIES.";
      return new Dependency(name, false, failure.get().withFix(fixIfAbsent).getMessage());
    }
    List<String> libraries = libraries();
    if (libraries.stream().anyMatch(library -> library.contains("libnvidia-opencl"))) {
      return new Dependency(name, true, NVIDIA + ", named in " + folder());
    }
    Path copy = Folders.temporary();
    try {
      for (int i = 0; i < libraries.size(); i++) {
        Files.writeString(copy.resolve(i + ".icd"), libraries.get(i) + "\n");
      }
      Files.writeString(copy.resolve("nvidia.icd"), NVIDIA + "\n");
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot write a vendor file in " + copy, e, "Set TMPDIR to a folder with room.");
    }
    // Some loaders join folder and file name with nothing between.
    binding.libc().setenv(VARIABLE, copy + "/");
    String how = ", through a private vendor file, since " + folder() + " has none for it";
    return new Dependency(name, true, NVIDIA + how);
  }

  private Path usualFolder() {
    Path standard = installations.root().resolve("etc/OpenCL/vendors");
    return installations.variable("OPENCL_VENDOR_PATH").map(Path::of).orElse(standard);
  }
}
