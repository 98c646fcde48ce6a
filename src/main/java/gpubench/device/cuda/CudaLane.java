package gpubench.device.cuda;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.Feature;
import gpubench.device.Lane;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** NVIDIA cards through the driver API. */
public final class CudaLane implements Lane {
  private static final int MULTIPROCESSOR_COUNT = 16;
  private static final int L2_CACHE_SIZE = 38;
  private static final int COMPUTE_CAPABILITY_MAJOR = 75;
  private static final int COMPUTE_CAPABILITY_MINOR = 76;
  private static final String DRIVER_FIX =
      "For an NVIDIA card, install its driver or start the container with --gpus all.";

  private final CudaBinding binding;
  private final Map<String, String> environment;
  private final NvrtcFinder nvrtcFinder;
  private final @Nullable String forcedArchitecture;

  /** {@code forcedArchitecture} is --cuda-arch, or null to compile for each card's own. */
  public CudaLane(
      CudaBinding binding, Map<String, String> environment, @Nullable String forcedArchitecture) {
    this.binding = binding;
    this.environment = environment;
    this.nvrtcFinder = new NvrtcFinder(binding, environment);
    this.forcedArchitecture = forcedArchitecture;
  }

  @Override
  public Listing list() {
    try {
      CudaApi api = driver();
      api.cuInit();
      List<DeviceInfo> cards =
          IntStream.range(0, api.cuDeviceGetCount())
              .mapToObj(index -> describe(api, index))
              .toList();
      return cards.isEmpty()
          ? Listing.absent("the driver lists no card. " + CudaStatus.fix(CudaStatus.NO_DEVICE))
          : Listing.of(cards);
    } catch (DriverException e) {
      String problem = e.getMessage() + ". " + CudaStatus.fix(e.status());
      boolean noCard = e.status() == CudaStatus.NO_DEVICE || e.status() == CudaStatus.STUB_LIBRARY;
      return noCard ? Listing.absent(problem) : Listing.failing(problem);
    } catch (BenchException notLoaded) {
      return Listing.absent(notLoaded.getMessage());
    }
  }

  @Override
  public List<Tool> tools() {
    return List.of(
        Tool.probe(
            "CUDA driver",
            () -> "libcuda.so.1, CUDA " + Nvrtc.dotted(driver().cuDriverGetVersion())),
        Tool.probe(
            "NVRTC",
            () -> {
              Nvrtc nvrtc =
                  list().devices().stream()
                      .findFirst()
                      .map(card -> nvrtcFor(card.architecture()))
                      .orElseGet(nvrtcFinder::any);
              return nvrtc.library() + ", version " + nvrtc.version();
            }),
        Tool.probe(
            "nvcc",
            () -> {
              Nvcc nvcc = Nvcc.find(environment);
              return nvcc.program() + ", version " + nvcc.version();
            }));
  }

  @Override
  public Device open(DeviceInfo card) {
    CubinCompiler compiler = nvrtc(card);
    try {
      return new CudaDevice(driver(), card, compiler);
    } catch (DriverException e) {
      throw Failure.UNAVAILABLE.error(
          "cannot open " + card.name() + ": " + e.getMessage() + ". " + CudaStatus.fix(e.status()));
    }
  }

  public CubinCompiler nvrtc(DeviceInfo card) {
    return nvrtcFor(card.architecture());
  }

  public CubinCompiler nvcc() {
    return Nvcc.find(environment);
  }

  private Nvrtc nvrtcFor(String architecture) {
    return nvrtcFinder.suiting(driver().cuDriverGetVersion(), architecture);
  }

  private CudaApi driver() {
    try {
      return binding.driver();
    } catch (BenchException notLoaded) {
      throw Failure.UNAVAILABLE.error(notLoaded.getMessage() + ". " + DRIVER_FIX);
    }
  }

  private DeviceInfo describe(CudaApi api, int index) {
    int device = api.cuDeviceGet(index);
    String architecture =
        forcedArchitecture != null
            ? forcedArchitecture
            : "sm_"
                + api.cuDeviceGetAttribute(COMPUTE_CAPABILITY_MAJOR, device)
                + api.cuDeviceGetAttribute(COMPUTE_CAPABILITY_MINOR, device);
    Tool nvrtc = Tool.probe("NVRTC", () -> nvrtcFor(architecture).version());
    return new DeviceInfo(
        Name.CUDA,
        binding.name(),
        index,
        api.cuDeviceGetName(device).strip(),
        DeviceInfo.Kind.GPU,
        driverRelease(api),
        nvrtc.found() ? nvrtc.detail() : "none",
        architecture,
        api.cuDeviceGetAttribute(MULTIPROCESSOR_COUNT, device),
        api.cuDeviceTotalMem(device) >> 20,
        api.cuDeviceGetAttribute(L2_CACHE_SIZE, device) >> 10,
        HexFormat.of().formatHex(api.cuDeviceGetUuid(device)),
        pciAddress(api.cuDeviceGetPCIBusId(device)),
        List.of(Feature.CUDA));
  }

  // The domain has four digits or eight, by driver.
  private static String pciAddress(String busId) {
    return busId.toLowerCase(Locale.ROOT).replaceFirst("^0000(?=\\p{XDigit}{4}:)", "");
  }

  // Only NVML knows the release, such as 580.65.06, and a container may lack it.
  private String driverRelease(CudaApi api) {
    try {
      NvmlApi nvml = binding.nvml();
      nvml.nvmlInit();
      try {
        return nvml.nvmlSystemGetDriverVersion();
      } finally {
        nvml.nvmlShutdown();
      }
    } catch (BenchException noNvml) {
      return "CUDA " + Nvrtc.dotted(api.cuDriverGetVersion());
    }
  }
}
