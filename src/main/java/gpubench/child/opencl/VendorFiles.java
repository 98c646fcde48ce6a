package gpubench.child.opencl;

import gpubench.device.Installations;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The .icd files, each of which tells the OpenCL loader of one installed driver's library. */
record VendorFiles(Installations installations) {
  /** Names a folder of vendor files, one such file, or a driver's library. */
  static final String VARIABLE = "OCL_ICD_VENDORS";

  Path folder() {
    return installations.variable(VARIABLE).map(Path::of).orElseGet(this::usualFolder);
  }

  boolean variableNamesOneDriver() {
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
      return List.of(
          VARIABLE
              + " is "
              + folder()
              + ", which names no driver. Correct it, or unset it. If no driver is installed,"
              + " install the card's OpenCL driver, or pocl-opencl-icd to use the CPU.");
    }
    List<String> failures = new ArrayList<>();
    for (String library : libraries) {
      Optional<MissingLibrary> failure = binding.whyNotLoaded(library);
      if (failure.isPresent()) {
        failures.add(
            "the driver "
                + library
                + " does not load: "
                + failure.get().withFix(fixIfAbsent).getMessage());
      }
    }
    return failures;
  }

  private Path usualFolder() {
    return installations
        .variable("OPENCL_VENDOR_PATH")
        .map(Path::of)
        .orElse(installations.root().resolve("etc/OpenCL/vendors"));
  }
}
