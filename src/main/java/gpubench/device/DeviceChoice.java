package gpubench.device;

import gpubench.Failure;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The user's --lane and --device. A null lane is auto, and a null index is 0 or all. */
public record DeviceChoice(Lane.@Nullable Name lane, @Nullable Integer index, boolean all) {
  private static final String CPU_ON_PURPOSE =
      " To measure the CPU on purpose, pass --lane opencl --device N.";

  /** Never settles for a CPU where a GPU is present, unless both options ask for it. */
  public List<DeviceInfo> resolve(Lane cuda, Lane openCl, Optional<String> gpuEvidence) {
    String cudaProblem = "";
    if (lane != Lane.Name.OPENCL) {
      Lane.Listing cards = cuda.list();
      if (lane == Lane.Name.CUDA || !cards.devices().isEmpty()) {
        return pick(cards, "CUDA").stream()
            .map(
                card ->
                    lane == null && cuda.lacksCompiler(card) ? orThroughOpenCl(card, openCl) : card)
            .toList();
      }
      requireWorking(cards);
      cudaProblem = " CUDA: " + cards.problem();
    }
    Lane.Listing listing = openCl.list();
    boolean noGpuListed =
        listing.devices().stream().noneMatch(device -> device.kind() == DeviceInfo.Kind.GPU);
    boolean explicit = lane != null && index != null;
    if (lane == Lane.Name.OPENCL && noGpuListed && !explicit) {
      requireWorking(cuda.listUnlessBroken(Lane.Name.CUDA));
    }
    if (gpuEvidence.isPresent() && noGpuListed && !explicit) {
      String openClProblem =
          listing.problem() != null
              ? listing.problem()
              : "no GPU is listed. Install the card's OpenCL driver.";
      throw Failure.UNAVAILABLE.error(
          "a GPU is present (%s) but unusable.%s OpenCL: %s%s",
          gpuEvidence.get(), cudaProblem, openClProblem, CPU_ON_PURPOSE);
    }
    if (listing.devices().isEmpty()) {
      throw Failure.UNAVAILABLE.error(
          "no device found." + cudaProblem + " OpenCL: " + listing.problem());
    }
    return pick(listing, "OpenCL");
  }

  private static void requireWorking(Lane.Listing cards) {
    if (cards.broken()) {
      throw Failure.UNAVAILABLE.error(
          "the NVIDIA driver is present but unusable: " + cards.problem() + CPU_ON_PURPOSE);
    }
  }

  // OpenCL brings its own compiler.
  private static DeviceInfo orThroughOpenCl(DeviceInfo card, Lane openCl) {

    return openCl
        .find(card)
        .map(
            twin ->
                twin.withNote(
                    "no NVRTC or nvcc suits this card, so it runs through OpenCL. 'gpubench"
                        + " devices' says what to install for CUDA."))
        .orElse(card);
  }

  private List<DeviceInfo> pick(Lane.Listing listing, String laneTitle) {
    List<DeviceInfo> devices = listing.devices();
    if (devices.isEmpty()) {
      throw Failure.UNAVAILABLE.error("no " + laneTitle + " device: " + listing.problem());
    }
    int wanted = index == null ? 0 : index;
    if (wanted >= devices.size()) {
      throw Failure.UNAVAILABLE.error(
          String.format("there is no %s device %s. Give --device one of these: ", laneTitle, wanted)
              + devices.stream()
                  .map(device -> device.index() + " for " + device.title())
                  .collect(Collectors.joining(", "))
              + ".");
    }
    return all ? devices : List.of(devices.get(wanted));
  }
}
