package gpubench.child.cuda;

import gpubench.child.cuda.ToolchainChoice.Toolchain;
import gpubench.device.CompilerName;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.DriverStatus;
import gpubench.device.Feature;
import gpubench.device.HostMemory;
import gpubench.device.Installations;
import gpubench.device.Lane;
import gpubench.device.MissingLibrary;
import gpubench.system.OptionalParts;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists and opens NVIDIA cards through CUDA's driver API. It also finds the CUDA compilers, which
 * can be used without a card.
 */
public final class CudaLane implements Lane {
  private static final int MULTIPROCESSOR_COUNT = 16;
  private static final int INTEGRATED = 18;
  private static final int MEMORY_CLOCK_KHZ = 36;
  private static final int MEMORY_BUS_BITS = 37;
  private static final int L2_CACHE_SIZE = 38;
  private static final int COMPUTE_CAPABILITY_MAJOR = 75;
  private static final int COMPUTE_CAPABILITY_MINOR = 76;
  // Every compiler from CUDA 11 on knows this one.
  private static final String COMMON_ARCHITECTURE = "sm_80";

  private final CudaBinding binding;
  private final CompilerSearch search;
  private final NvmlSession nvml;
  private final @Nullable String forcedArchitecture;
  private final @Nullable CompilerName forcedCompiler;
  private final Map<String, Toolchain> toolchainByArchitecture = new HashMap<>();
  private final Map<String, Toolchain> nvccByArchitecture = new ConcurrentHashMap<>();

  /**
   * @param forcedArchitecture --cuda-arch, or null to compile for each card's own
   * @param forcedCompiler the compiler for every source, or null for the best one that is found
   */
  public CudaLane(
      CudaBinding binding,
      Installations installations,
      @Nullable String forcedArchitecture,
      @Nullable CompilerName forcedCompiler) {
    this.forcedCompiler = forcedCompiler;
    this.binding = binding;
    this.search = new CompilerSearch(binding, installations);
    this.nvml = new NvmlSession(binding);
    this.forcedArchitecture = forcedArchitecture;
  }

  @Override
  public Listing list() {
    try {
      CudaApi api = driver();
      api.cuInit();
      int count = api.cuDeviceGetCount();
      List<DeviceInfo> cards = IntStream.range(0, count).mapToObj(i -> describe(api, i)).toList();
      return cards.isEmpty()
          ? Listing.absent("the driver lists no card. " + adviceAtStart(CudaStatus.NO_DEVICE))
          : Listing.of(cards);
    } catch (DriverException | NoMemory e) {
      String problem = e.failedCall() + " in " + driver().path() + ". " + adviceAtStart(e.status());
      boolean hidden = search.installations().variable("CUDA_VISIBLE_DEVICES").isPresent();
      boolean noCard =
          (e.status() == CudaStatus.NO_DEVICE && !hidden) || e.status() == CudaStatus.STUB_LIBRARY;
      return noCard ? Listing.absent(problem) : Listing.failing(problem);
    } catch (MissingLibrary e) {
      return Listing.absent(e.getMessage());
    } catch (BenchException e) {
      return Listing.failing(e.getMessage());
    }
  }

  @Override
  public void startDriver() {
    try {
      driver().cuInit();
    } catch (DriverException | NoMemory reportedByOpen) {
      // Opening the card makes the same call, and its error names the card and the fix.
    }
  }

  @Override
  public List<Dependency> tools() {
    ToolchainChoice forDefaultCard =
        list().preferred().map(card -> choice(card.architecture())).orElse(null);
    return List.of(
        Dependency.probe("CUDA driver", () -> driver().path() + ", CUDA " + driverVersion()),
        Dependency.probe("NVML", this::nvmlFacts),
        Dependency.probe(
            "NVRTC",
            () -> located(forDefaultCard == null ? anyNvrtc() : forDefaultCard.nvrtc().compiler())),
        Dependency.probe("nvcc", () -> located(nvccFor(null))));
  }

  @Override
  public Device open(DeviceInfo card) {
    Toolchain usual = toolchain(card.architecture());
    HostMemory host = new HostMemory(search.installations().root());
    try {
      return new CudaDevice(
          driver(),
          card,
          source -> source.needsNvcc() && forcedCompiler == null ? nvccToolchain(card) : usual,
          host);
    } catch (DriverException | NoMemory e) {
      throw new UnavailableException(
          "cannot open " + card.name() + ": " + e.failedCall() + ". " + adviceAtStart(e.status()));
    }
  }

  /**
   * Says what to do if NVML finds that the card is lost. The driver reports a card that falls off
   * the bus with the same codes as a kernel's fault. The card may be of either lane.
   */
  public Optional<String> adviceIfLost(DeviceInfo card) {
    return Optional.ofNullable(card.pciAddress()).flatMap(nvml::adviceIfLost);
  }

  /**
   * Returns the most that a card's memory can deliver: two transfers for each cycle of its clock,
   * over its whole bus. The card may be of either lane. A MIG slice and an integrated GPU share
   * their memory with others, so they have no peak of their own.
   */
  public Optional<Double> peakGbPerS(DeviceInfo card) {
    boolean nvidias = card.lane() == Name.CUDA || card.features().contains(Feature.OPENCL_NVIDIA);
    if (!nvidias || !card.isPlugInCard() || card.migSlice()) {
      return Optional.empty();
    }
    Optional<DeviceInfo> inCuda = card.lane() == Name.CUDA ? Optional.of(card) : find(card);
    return inCuda
        .map(each -> peakGbPerS(driver().cuDeviceGet(each.index())))
        .filter(peak -> peak > 0);
  }

  private double peakGbPerS(int device) {
    double gigahertz = driver().cuDeviceGetAttribute(MEMORY_CLOCK_KHZ, device) / 1e6;
    return 2 * gigahertz * driver().cuDeviceGetAttribute(MEMORY_BUS_BITS, device) / Byte.SIZE;
  }

  /** Throws if the user's own setting is at fault, since no fallback should hide that. */
  @Override
  public boolean lacksCompiler(DeviceInfo card) {
    try {
      toolchain(card.architecture());
      return false;
    } catch (UnavailableException e) {
      return true;
    }
  }

  /** Returns the first NVRTC that loads, whatever the cards and the driver. */
  public Optional<CudaCompiler> firstNvrtc() {
    return search.nvrtc(_ -> {}).findFirst();
  }

  public Optional<CudaCompiler> firstNvcc() {
    return search.nvcc(_ -> {}).findFirst();
  }

  /** Returns a cubin's machine code as text, if NVIDIA's disassembler is installed. */
  public Optional<String> disassembly(Path cubin) {
    return search.installations().programFolders().stream()
        .map(folder -> folder.resolve("nvdisasm"))
        .filter(Files::isExecutable)
        .findFirst()
        .map(program -> Nvcc.outputOf(program, "--print-code", cubin.toAbsolutePath().toString()));
  }

  /** Returns an NVRTC that makes cubins for the card. */
  public CudaCompiler nvrtc(DeviceInfo card) {
    ToolchainChoice exact = new ToolchainChoice(search, driverVersion(), card.architecture(), true);
    return exact.nvrtc().compiler();
  }

  /** Returns an nvcc that knows the architecture, whatever the driver, or any nvcc for null. */
  public CudaCompiler nvccFor(@Nullable String architecture) {
    Set<String> problems = new LinkedHashSet<>();
    for (Iterator<CudaCompiler> found = search.nvcc(problems::add).iterator(); found.hasNext(); ) {
      CudaCompiler nvcc = found.next();
      if (architecture == null || nvcc.architectures().contains(CudaCard.number(architecture))) {
        return nvcc;
      }
      problems.add(nvcc.path() + " cannot compile for " + architecture);
    }
    throw new UnavailableException(
        ToolchainChoice.noNvcc(problems)
            + ". Beside NVRTC, only its own compile column needs it; the CUDA toolkit and g++ fill"
            + " that.");
  }

  /** Returns the libraries named, or else the variable's, or else one of each version found. */
  public List<String> nvrtcLibraries(List<Setting> named) {
    if (!named.isEmpty()) {
      return named.stream().map(search::named).map(CudaCompiler::path).distinct().toList();
    }
    CudaCompiler first = anyNvrtc();
    Map<Integer, String> byVersion = new TreeMap<>();
    (search.isNamed() ? Stream.of(first) : search.nvrtc(_ -> {}))
        .forEach(nvrtc -> byVersion.putIfAbsent(nvrtc.version().number(), nvrtc.path()));
    return List.copyOf(byVersion.values());
  }

  /** Returns the first NVRTC that knows the architecture, whatever the cards and the driver. */
  public CudaCompiler nvrtcFor(String architecture) {
    CudaCompiler nvrtc = anyNvrtc();
    if (!nvrtc.architectures().contains(CudaCard.number(architecture))) {
      throw new UnavailableException(nvrtc.title() + " cannot compile for " + architecture);
    }
    return nvrtc;
  }

  public CudaVersion driverVersion() {
    return driver().cuDriverGetVersion();
  }

  private CudaCompiler anyNvrtc() {
    Set<String> problems = new LinkedHashSet<>();
    Optional<CudaCompiler> found = search.nvrtc(problems::add).findFirst();
    String fix =
        ". For an NVIDIA card, install pip's nvidia-cuda-nvrtc-cu12 or conda-forge's cuda-nvrtc.";
    return found.orElseThrow(
        () -> new UnavailableException(ToolchainChoice.noNvrtc(problems) + fix));
  }

  private static String located(CudaCompiler compiler) {
    return compiler.path() + ", version " + compiler.version();
  }

  private Toolchain toolchain(String architecture) {
    try {
      return toolchainByArchitecture.computeIfAbsent(
          architecture, _ -> choice(architecture).named(forcedCompiler));
    } catch (UnavailableException e) {
      Supplier<String> forAnotherCard = () -> choice(COMMON_ARCHITECTURE).best().target();
      if (forcedArchitecture != null && Dependency.probe("compiler", forAnotherCard).found()) {
        String expected = "native, or an architecture that an installed compiler knows";
        throw Text.invalid("--cuda-arch (or CUDA_ARCH)", architecture, expected);
      }
      throw e;
    }
  }

  private Toolchain nvccToolchain(DeviceInfo card) {
    return nvccByArchitecture.computeIfAbsent(
        card.architecture(), each -> choice(each).nvcc("the pack"));
  }

  private ToolchainChoice choice(String architecture) {
    return new ToolchainChoice(search, driverVersion(), architecture, forcedArchitecture != null);
  }

  private CudaApi driver() {
    try {
      return binding.driver();
    } catch (MissingLibrary e) {
      throw e.withFix(
          "For an NVIDIA card, install its driver or start the container with --gpus all.");
    }
  }

  private DeviceInfo describe(CudaApi api, int index) {
    int device = api.cuDeviceGet(index);
    String name = api.cuDeviceGetName(device).strip();
    String busId = api.cuDeviceGetPCIBusId(device);
    String architecture = forcedArchitecture;
    if (architecture == null) {
      int major = api.cuDeviceGetAttribute(COMPUTE_CAPABILITY_MAJOR, device);
      architecture = "sm_" + major + api.cuDeviceGetAttribute(COMPUTE_CAPABILITY_MINOR, device);
    }
    DeviceInfo.CompilerInfo compiler = null;
    List<String> notes;
    try {
      compiler = toolchain(architecture).facts();
      notes = toolchain(architecture).notes();
    } catch (BenchException noCompiler) {
      notes = List.of(noCompiler.firstLine());
    }
    return new DeviceInfo(
        Name.CUDA,
        binding.name(),
        index,
        name,
        DeviceInfo.Kind.GPU,
        nvml.ifAnswered(NvmlApi::nvmlSystemGetDriverVersion)
            .orElse("CUDA " + api.cuDriverGetVersion()),
        compiler == null ? "none" : compiler.version(),
        architecture,
        api.cuDeviceGetAttribute(MULTIPROCESSOR_COUNT, device),
        api.cuDeviceTotalMem(device) >> 20,
        api.cuDeviceGetAttribute(L2_CACHE_SIZE, device) >> 10,
        HexFormat.of().formatHex(api.cuDeviceGetUuid(device)),
        pciAddress(busId),
        // On a card that is split, CUDA offers only slices.
        DeviceInfo.namesMigSlice(name) || nvml.isSplit(busId),
        api.cuDeviceGetAttribute(INTEGRATED, device) != 0,
        List.of(Feature.CUDA),
        compiler,
        notes);
  }

  // Some drivers give the PCI domain eight digits, whereas Linux gives it four.
  private static String pciAddress(String busId) {
    return busId.toLowerCase(Locale.ROOT).replaceFirst("^0000(?=\\p{XDigit}{4}:)", "");
  }

  private String nvmlFacts() {
    Optional<String> leftOut = OptionalParts.whyLeftOut(OptionalParts.NVML);
    if (leftOut.isPresent()) {
      throw new UnavailableException(leftOut.get() + ". Check the driver with nvidia-smi.");
    }
    try {
      return "driver " + nvml.ask(NvmlApi::nvmlSystemGetDriverVersion);
    } catch (DriverException e) {
      throw new UnavailableException(e.failedCall() + ". " + e.status().advice());
    } catch (MissingLibrary e) {
      throw e.withFix(
          "An NVIDIA card's sensors need it. In a container, add 'utility' to"
              + " NVIDIA_DRIVER_CAPABILITIES.");
    }
  }

  private String adviceAtStart(DriverStatus status) {
    return new StartDiagnosis(Path.of(driver().path()), nvml, search.installations())
        .advice(status);
  }
}
