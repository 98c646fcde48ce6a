package gpubench.child.opencl;

import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.DriverStatus;
import gpubench.device.GpuHardware;
import gpubench.device.Handle;
import gpubench.device.HostMemory;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The devices of every OpenCL platform, numbered with the GPUs first. */
public final class OpenClLane implements Lane {
  private static final String LOADER = "libOpenCL.so.1";

  private final OpenClBinding binding;
  private final Installations installations;
  private @Nullable Dependency nvidia;

  public OpenClLane(OpenClBinding binding, Installations installations) {
    this.binding = binding;
    this.installations = installations;
  }

  @Override
  public Listing list() {
    try {
      List<DeviceQueries> devices = devices();
      if (devices.isEmpty()) {
        String noDriver =
            "no driver offers a device. Install the card's OpenCL driver, or pocl-opencl-icd to"
                + " use the CPU.";
        return Listing.absent(whyADeviceIsMissing().orElse(noDriver));
      }
      KfdTopology amd = new KfdTopology(installations.environment(), installations.root());
      return Listing.of(
          IntStream.range(0, devices.size())
              .mapToObj(index -> DeviceQueries.describe(devices, index, binding.name(), amd))
              .toList());
    } catch (DriverException | NoMemory e) {
      return Listing.failing(e.failedCall() + ". " + adviceAtStart(e.status()));
    } catch (BenchException notLoaded) {
      return Listing.absent(notLoaded.getMessage());
    }
  }

  @Override
  public List<Dependency> tools() {
    List<Dependency> tools = new ArrayList<>();
    tools.add(
        Dependency.probe(
            "OpenCL loader", () -> loader().path() + ", platforms: " + platforms(loader()).size()));
    tools.add(nvidia());
    for (String failure : new VendorFiles(installations).failures(binding)) {
      tools.add(new Dependency("OpenCL driver", false, failure));
    }
    return tools;
  }

  @Override
  public Optional<String> whyADeviceIsMissing() {
    List<String> reasons = new ArrayList<>(new VendorFiles(installations).failures(binding));
    // ROCm lists no card to a user who may not open this file.
    new GpuHardware(installations.root())
        .adviceIfForbidden("kfd")
        .ifPresent(advice -> reasons.add("ROCm offers no card. " + advice));
    return reasons.isEmpty() ? Optional.empty() : Optional.of(String.join(" Also, ", reasons));
  }

  @Override
  public Device open(DeviceInfo device) {
    HostMemory host = new HostMemory(installations.root());
    try {
      return new OpenClDevice(devices().get(device.index()), device, binding.libc(), host);
    } catch (DriverException | NoMemory e) {
      throw new UnavailableException(
          "cannot open %s: %s. %s", device.name(), e.failedCall(), adviceAtStart(e.status()));
    }
  }

  /** No kernel has run yet, so the codes that would blame one mean something else. */
  private static String adviceAtStart(DriverStatus status) {
    if (status == OpenClStatus.OUT_OF_RESOURCES) {
      return DriverStatus.FREE_THE_MEMORY;
    }
    if (status.blamesAKernel() || status.isARefusal()) {
      return OpenClStatus.Advice.CHECK_THE_CARD;
    }
    return status.advice();
  }

  private OpenClApi loader() {
    nvidia();
    // CUDA's and ROCm's toolkits bring a loader of their own.
    String library = LOADER;
    if (binding.whyNotLoaded(LOADER).isPresent()) {
      Stream<String> others =
          installations.libraryFolders().stream().map(folder -> folder.resolve(LOADER).toString());
      library =
          others.filter(each -> binding.whyNotLoaded(each).isEmpty()).findFirst().orElse(LOADER);
    }
    try {
      return binding.loader(library);
    } catch (MissingLibrary e) {
      throw e.withFix("Install ocl-icd-libopencl1 and an OpenCL driver.");
    }
  }

  private Dependency nvidia() {
    if (nvidia == null) {
      nvidia = new VendorFiles(installations).supplyNvidia(binding);
    }
    return nvidia;
  }

  private List<DeviceQueries> devices() {
    OpenClApi api = loader();
    List<DeviceQueries> devices = new ArrayList<>();
    for (Handle platform : platforms(api)) {
      for (Handle id : noneOn(OpenClStatus.DEVICE_NOT_FOUND, () -> api.clGetDeviceIDs(platform))) {
        devices.add(new DeviceQueries(api, id));
      }
    }
    devices.sort(Comparator.comparing(DeviceQueries::kind));
    return devices;
  }

  private static List<Handle> platforms(OpenClApi api) {
    return noneOn(OpenClStatus.PLATFORM_NOT_FOUND_KHR, api::clGetPlatformIDs);
  }

  // OpenCL reports an empty list as an error.
  private static List<Handle> noneOn(OpenClStatus status, Supplier<List<Handle>> query) {
    try {
      return query.get();
    } catch (DriverException e) {
      if (e.status() == status) {
        return List.of();
      }
      throw e;
    }
  }

  /** The .icd files, each of which tells the OpenCL loader of one installed driver's library. */
  private record VendorFiles(Installations installations) {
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
            "Correct it, or unset it. If no driver is installed, install the card's OpenCL driver,"
                + " or pocl-opencl-icd to use the CPU.";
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
        String why =
            "not sought, since " + VARIABLE + " names one driver. Unset it to use them all.";
        return new Dependency(name, false, why);
      }
      Optional<MissingLibrary> failure = binding.whyNotLoaded(NVIDIA);
      if (failure.isPresent()) {
        String fixIfAbsent =
            "For an NVIDIA card, install the driver's OpenCL part, or in a container add 'compute'"
                + " to NVIDIA_DRIVER_CAPABILITIES.";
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
}
