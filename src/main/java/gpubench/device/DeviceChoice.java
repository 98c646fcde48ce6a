package gpubench.device;

import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The user's --lane and --device, and the rules that turn them into devices. CUDA is preferred to
 * OpenCL, and a plug-in card to an integrated GPU.
 *
 * @param lane the lane, or null to let gpubench choose
 * @param indexes the devices' numbers in their lane, or none to let gpubench choose
 * @param all whether to use every device of the lane
 */
public record DeviceChoice(Lane.@Nullable Name lane, List<Integer> indexes, boolean all) {
  /** The choice of a user who gave neither option. */
  public static final DeviceChoice AUTO = new DeviceChoice(null, List.of(), false);

  private static final String CPU_ON_PURPOSE =
      " To measure the CPU on purpose, pass --lane opencl --device N.";

  /**
   * Returns the devices to measure. If the machine has a GPU that does not work, this fails rather
   * than choose a CPU, unless the user gave both options.
   */
  public List<DeviceInfo> resolve(Lane cuda, Lane openCl, Optional<String> gpuEvidence) {
    String cudaProblem = "";
    if (lane != Lane.Name.OPENCL) {
      Lane.Listing cards = cuda.list();
      if (lane == null && leavesTheDeviceOpen() && hasPlugInCardOnlyInOpenCl(cards, openCl)) {
        return pick(openCl.list(), "OpenCL");
      }
      if (lane == Lane.Name.CUDA || !cards.devices().isEmpty()) {
        List<DeviceInfo> chosen = new ArrayList<>();
        for (DeviceInfo card : pick(cards, "CUDA")) {
          chosen.add(
              lane == null && cuda.lacksCompiler(card) ? orThroughOpenCl(card, openCl) : card);
        }
        return chosen;
      }
      requireWorking(cards);
      cudaProblem = " CUDA: " + cards.problem();
    }
    Lane.Listing listing = openCl.list();
    boolean noGpuListed =
        listing.devices().stream().noneMatch(device -> device.kind() == DeviceInfo.Kind.GPU);
    boolean explicit = lane != null && !indexes.isEmpty();
    if (lane == Lane.Name.OPENCL && noGpuListed && !explicit) {
      requireWorking(cuda.listUnlessBroken(Lane.Name.CUDA));
    }
    if (gpuEvidence.isPresent() && noGpuListed && !explicit) {
      String noGpu = "no GPU is listed. Install the card's OpenCL driver.";
      String openClProblem =
          Optional.ofNullable(listing.problem()).or(openCl::whyADeviceIsMissing).orElse(noGpu);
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
    return indexes.isEmpty() && !all;
  }

  /** Whether the user asked for all devices or for a list, even if that turns out to be one. */
  public boolean asksForSeveral() {
    return all || indexes.size() > 1;
  }

  /** Returns the value of --device that makes this choice. */
  public String deviceOption() {
    return all ? "all" : indexes.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  public DeviceChoice onLane(Lane.@Nullable Name other) {
    return new DeviceChoice(other, indexes, all);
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
    DeviceInfo card = openCl.listUnlessBroken(Lane.Name.OPENCL).preferred().orElse(null);
    return card != null && card.isPlugInCard() && !card.features().contains(Feature.OPENCL_NVIDIA);
  }

  private static void requireWorking(Lane.Listing cards) {
    if (cards.broken()) {
      throw new UnavailableException(
          "the NVIDIA driver is present but unusable: " + cards.problem() + CPU_ON_PURPOSE);
    }
  }

  // A card without a CUDA compiler can still run through OpenCL, whose driver has its own.
  private static DeviceInfo orThroughOpenCl(DeviceInfo card, Lane openCl) {
    String note =
        "no NVRTC or nvcc suits this card, so it runs through OpenCL. 'gpubench devices' says what"
            + " to install for CUDA.";
    return openCl.find(card).map(twin -> twin.withNote(note)).orElse(card);
  }

  private List<DeviceInfo> pick(Lane.Listing listing, String laneTitle) {
    List<DeviceInfo> devices = listing.devices();
    if (devices.isEmpty()) {
      throw new UnavailableException("no " + laneTitle + " device: " + listing.problem());
    }
    if (all) {
      return devices;
    }
    if (indexes.isEmpty()) {
      return List.of(withNoteOfOtherModels(listing.preferred().orElseThrow(), devices));
    }
    for (int index : indexes) {
      if (index >= devices.size()) {
        List<String> choices =
            devices.stream().map(each -> each.index() + " for " + each.title()).toList();
        throw new UnavailableException(
            "there is no %s device %s. Give --device one of these: %s.",
            laneTitle, index, String.join(", ", choices));
      }
    }
    return indexes.stream().map(devices::get).toList();
  }

  /** Names the GPUs that were passed over, unless they are of the chosen model. */
  private static DeviceInfo withNoteOfOtherModels(DeviceInfo chosen, List<DeviceInfo> devices) {
    String others =
        devices.stream()
            .filter(other -> other.kind() == DeviceInfo.Kind.GPU)
            .filter(other -> !other.name().equals(chosen.name()))
            .map(other -> "--device " + other.index() + " for " + other.title())
            .collect(Collectors.joining(", or "));
    String note = "this machine has more than one GPU. To measure another, pass " + others + ".";
    return others.isEmpty() ? chosen : chosen.withNote(Text.oneLine(note));
  }
}
