package gpubench.child.cuda;

import gpubench.device.DriverStatus;
import gpubench.device.GpuHardware;
import gpubench.device.Installations;
import gpubench.system.Folders;
import gpubench.system.error.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds out why the CUDA driver does not start or open a card. A few of its codes stand for many
 * causes, which NVML, the device files and the environment tell apart.
 *
 * @param library the libcuda.so.1 that was loaded
 */
record StartDiagnosis(Path library, NvmlSession nvml, Installations installations) {
  private static final Set<DriverStatus> VAGUE =
      Set.of(
          CudaStatus.NOT_INITIALIZED,
          CudaStatus.NO_DEVICE,
          CudaStatus.INVALID_DEVICE,
          CudaStatus.OPERATING_SYSTEM,
          CudaStatus.NOT_PERMITTED,
          CudaStatus.UNKNOWN);

  /** Returns the likeliest cause and its cure. */
  String advice(DriverStatus status) {
    if (status == CudaStatus.SYSTEM_DRIVER_MISMATCH
        || status == CudaStatus.COMPAT_NOT_SUPPORTED_ON_DEVICE) {
      return forMismatch(status);
    }
    if (status.blamesAKernel()) {
      // No kernel of ours has run yet.
      return CudaStatus.Advice.CHECK_THE_CARD;
    }
    Optional<String> found = Optional.empty();
    if (status == CudaStatus.OUT_OF_MEMORY) {
      // CUDA reserves far more address space than it uses.
      found = new Limits(installations.root()).explain(status.title());
    } else if (VAGUE.contains(status)) {
      found =
          new GpuHardware(installations.root())
              .adviceIfForbidden("nvidia{ctl,-uvm,[0-9]*}")
              .or(this::fromNvml)
              .or(() -> status == CudaStatus.NO_DEVICE ? whyNoneIsListed() : Optional.empty())
              .or(() -> busIds().flatMap(busId -> nvml.adviceIfLost(busId).stream()).findFirst())
              .or(() -> fromUnifiedMemory(status));
    }
    return found.orElse(status.advice());
  }

  /**
   * Explains a version mismatch. NVML is installed together with the driver's own libcuda. So if
   * NVML works, the libcuda that was loaded is another one.
   */
  private String forMismatch(DriverStatus status) {
    Optional<DriverStatus> failure = nvml.failureOf(NvmlApi::nvmlSystemGetDriverVersion);
    if (failure.orElse(null) == NvmlApi.Status.LIB_RM_VERSION_MISMATCH) {
      return status.advice();
    }
    Optional<String> release = nvml.ifAnswered(NvmlApi::nvmlSystemGetDriverVersion);
    boolean driverSaysCompat =
        release.isPresent() && status == CudaStatus.COMPAT_NOT_SUPPORTED_ON_DEVICE;
    if (driverSaysCompat || isFromCudaCompat()) {
      return "That is a forward-compatibility library, which this card or driver cannot use. Remove"
          + " the cuda-compat package, or take its folder off LD_LIBRARY_PATH.";
    }
    if (release.isPresent()) {
      return "That library is not from the host's driver, release "
          + release.get()
          + ". Remove it, or take its folder off LD_LIBRARY_PATH. If the driver was just updated,"
          + " reboot.";
    }
    return status.advice();
  }

  /**
   * Whether the library is from NVIDIA's cuda-compat package. Container runtimes may mount it among
   * the system's libraries, so the file's name is checked as well as its folder.
   */
  private boolean isFromCudaCompat() {
    Path file;
    try {
      file = library.toRealPath();
    } catch (IOException gone) {
      file = library;
    }
    String name = String.valueOf(file.getFileName());
    if (file.toString().contains("/compat/") || file.toString().contains("/cuda-compat")) {
      return true;
    }
    return !name.equals("libcuda.so.1")
        && Folders.list(installations.root().resolve("usr/local"), "cuda*").stream()
            .anyMatch(toolkit -> Files.exists(toolkit.resolve("compat").resolve(name)));
  }

  private Optional<String> fromNvml() {
    return nvml.failureOf(NvmlApi::nvmlSystemGetDriverVersion)
        .filter(NvmlApi.Status.class::isInstance)
        .map(DriverStatus::advice);
  }

  private Optional<String> whyNoneIsListed() {
    String visible = installations.environment().get("CUDA_VISIBLE_DEVICES");
    if (visible != null) {
      String fix = "Unset it, or take a number or UUID from 'nvidia-smi -L'.";
      return Optional.of(
          "CUDA_VISIBLE_DEVICES is '" + visible + "', which names no usable card. " + fix);
    }
    if (busIds().anyMatch(nvml::isSplit)) {
      return Optional.of(
          "The card is in MIG mode, and offers this process no slice. Have the host's owner create"
              + " one, or turn MIG off.");
    }
    return Optional.empty();
  }

  /** CUDA needs the module nvidia_uvm, but nvidia-smi works without it. */
  private Optional<String> fromUnifiedMemory(DriverStatus status) {
    Path devices = installations.root().resolve("dev");
    if (!Files.exists(devices.resolve("nvidiactl"))) {
      return Optional.empty();
    }
    if (!Files.exists(devices.resolve("nvidia-uvm"))) {
      return Optional.of(
          "/dev/nvidia-uvm is missing. Run 'sudo nvidia-modprobe -u -c 0' on the host, and restart"
              + " any container.");
    }
    if (status == CudaStatus.UNKNOWN) {
      return Optional.of(
          "If nvidia-smi works, the module nvidia_uvm is probably stuck, as happens after a"
              + " suspend. Reload that module on the host, or restart the machine or pod.");
    }
    return Optional.empty();
  }

  private Stream<String> busIds() {
    return Folders.list(installations.root().resolve("proc/driver/nvidia/gpus"), "*").stream()
        .map(card -> String.valueOf(card.getFileName()));
  }
}
