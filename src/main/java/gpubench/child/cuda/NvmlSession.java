package gpubench.child.cuda;

import static gpubench.child.cuda.NvmlApi.Gauge.CHIP_CELSIUS;

import gpubench.child.cuda.NvmlApi.Status;
import gpubench.device.DriverException;
import gpubench.device.DriverStatus;
import gpubench.system.OptionalParts;
import gpubench.system.error.BenchException;
import java.util.Optional;
import java.util.function.Function;

/** Puts single questions to NVML, which is started and shut down for each. */
record NvmlSession(CudaBinding binding) {
  <T> T ask(Function<NvmlApi, T> query) {
    return OptionalParts.call(
        OptionalParts.NVML,
        () -> {
          NvmlApi nvml = binding.nvml();
          nvml.nvmlInit();
          try {
            return query.apply(nvml);
          } finally {
            nvml.nvmlShutdown();
          }
        });
  }

  /** Returns nothing on an error. A container may lack NVML, and a MIG slice may refuse a query. */
  <T> Optional<T> ifAnswered(Function<NvmlApi, T> query) {
    try {
      return Optional.of(ask(query));
    } catch (BenchException refused) {
      return Optional.empty();
    }
  }

  /** Returns the error code that NVML answers with, if any. */
  Optional<DriverStatus> failureOf(Function<NvmlApi, ?> query) {
    try {
      ask(query);
      return Optional.empty();
    } catch (DriverException failure) {
      return Optional.of(failure.status());
    } catch (BenchException noNvml) {
      return Optional.empty();
    }
  }

  /** Whether the card at that PCI address is split into MIG slices. */
  boolean isSplit(String busId) {
    return ifAnswered(nvml -> nvml.nvmlDeviceGetMigMode(nvml.nvmlDeviceGetHandleByPciBusId(busId)))
        .orElse(false);
  }

  /** Says what to do if the card at that PCI address has fallen off the bus or needs a reset. */
  Optional<String> adviceIfLost(String busId) {
    return failureOf(nvml -> nvml.read(nvml.nvmlDeviceGetHandleByPciBusId(busId), CHIP_CELSIUS))
        .filter(status -> status == Status.GPU_IS_LOST || status == Status.RESET_REQUIRED)
        .map(DriverStatus::advice);
  }
}
