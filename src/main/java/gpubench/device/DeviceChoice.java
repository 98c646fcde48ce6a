package gpubench.device;

import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The user's --lane and --device. A null lane is auto. A null index leaves the choice to gpubench,
 * unless {@code all} is set.
 */
public record DeviceChoice(Lane.@Nullable Name lane, @Nullable Integer index, boolean all) {
  private static final String CPU_ON_PURPOSE =
      " To measure the CPU on purpose, pass --lane opencl --device N.";

  /** Never settles for a CPU where a GPU is present, unless both options ask for it. */
  public List<DeviceInfo> resolve(Lane cuda, Lane openCl, Optional<String> gpuEvidence) {
    String cudaProblem = "";
    if (lane != Lane.Name.OPENCL) {
      Lane.Listing cards = cuda.list();
      if (lane == null && leavesTheDeviceOpen() && hasPlugInCardOnlyInOpenCl(cards, openCl)) {
        return pick(openCl.list(), "OpenCL");
      }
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
              : openCl
                  .whyADeviceIsMissing()
                  .orElse("no GPU is listed. Install the card's OpenCL driver.");
      throw new UnavailableException(
          "a GPU is present (%s) but unusable.%s OpenCL: %s%s",
          gpuEvidence.get(), cudaProblem, openClProblem, CPU_ON_PURPOSE);
    }
    if (listing.devices().isEmpty()) {
      throw new UnavailableException(
          "no device found." + cudaProblem + " OpenCL: " + listing.problem());
    }
    return pick(listing, "OpenCL");
  }

  /** Whether the user gave no --device. */
  public boolean leavesTheDeviceOpen() {
    return index == null && !all;
  }

  /** Refuses to settle for the processor's own graphics beside a card that no driver offers. */
  public void requireNoBetterCard(DeviceInfo chosen, GpuHardware hardware) {
    if (!leavesTheDeviceOpen() || !chosen.integrated()) {
      return;
    }
    Optional<String> card = hardware.cardOfAnotherVendor(chosen);
    if (card.isPresent()) {
      throw new UnavailableException(
          "a GPU is present (%s), but the %s lane offers only the processor's own graphics, %s."
              + " Run 'gpubench devices' to see which driver is missing. To measure the"
              + " processor's graphics on purpose, pass --device %s.",
          card.get(), Text.word(chosen.lane()), chosen.title(), chosen.index());
    }
  }

  /** Whether CUDA offers only an integrated GPU, and OpenCL another vendor's plug-in card. */
  private static boolean hasPlugInCardOnlyInOpenCl(Lane.Listing cards, Lane openCl) {
    if (!cards.preferred().map(DeviceInfo::integrated).orElse(false)) {
      return false;
    }
    return openCl
        .listUnlessBroken(Lane.Name.OPENCL)
        .preferred()
        .filter(card -> card.isPlugInCard() && !card.features().contains(Feature.OPENCL_NVIDIA))
        .isPresent();
  }

  private static void requireWorking(Lane.Listing cards) {
    if (cards.broken()) {
      throw new UnavailableException(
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
      throw new UnavailableException("no " + laneTitle + " device: " + listing.problem());
    }
    if (all) {
      return devices;
    }
    if (index == null) {
      return List.of(withNoteOfOtherModels(listing.preferred().orElseThrow(), devices));
    }
    if (index >= devices.size()) {
      throw new UnavailableException(
          String.format("there is no %s device %s. Give --device one of these: ", laneTitle, index)
              + devices.stream()
                  .map(device -> device.index() + " for " + device.title())
                  .collect(Collectors.joining(", "))
              + ".");
    }
    return List.of(devices.get(index));
  }

  /** Names the GPUs that were passed over, unless they are of the chosen model. */
  private static DeviceInfo withNoteOfOtherModels(DeviceInfo chosen, List<DeviceInfo> devices) {
    String others =
        devices.stream()
            .filter(other -> other.kind() == DeviceInfo.Kind.GPU)
            .filter(other -> !other.name().equals(chosen.name()))
            .map(other -> "--device " + other.index() + " for " + other.title())
            .collect(Collectors.joining(", or "));
    if (others.isEmpty()) {
      return chosen;
    }
    return chosen.withNote(
        Text.oneLine(
            "this machine has more than one GPU. To measure another, pass " + others + "."));
  }
}
