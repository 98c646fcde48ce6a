package gpubench.device;

import gpubench.system.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Looks for a card in /dev and /sys. It asks no driver, since a broken driver reports no card.
 *
 * @param root the folder that holds dev and sys, which is "/" except in tests
 */
public record GpuHardware(Path root) {
  private static final String NVIDIA = "NVIDIA";
  private static final String AMD = "AMD";
  private static final Map<String, String> VENDORS = Map.of("0x10de", NVIDIA, "0x1002", AMD);

  private record PciCard(String vendor, String address) {
    String inWords() {
      return vendor + " card at PCI " + address;
    }
  }

  public static GpuHardware ofThisMachine() {
    return new GpuHardware(Path.of("/"));
  }

  /** Returns a sign of a GPU. scripts/setup.sh looks for the same. */
  public Optional<String> evidence() {
    Stream<String> nodes =
        Folders.list(root.resolve("dev"), "{nvidia[0-9]*,kfd,dxg}").stream()
            .map(node -> "/dev/" + node.getFileName() + " exists");
    return Stream.concat(nodes, cards().stream().map(PciCard::inWords)).findFirst();
  }

  /** Says what to do if this user may not open one of the files in /dev that match the glob. */
  public Optional<String> adviceIfForbidden(String glob) {
    for (Path node : Folders.list(root.resolve("dev"), glob)) {
      if (!Files.isReadable(node) || !Files.isWritable(node)) {
        String fix =
            "Join the group that owns it (often video or render) and log in again, or ask for a"
                + " GPU when you start the job or container.";
        return Optional.of("This user may not open /dev/" + node.getFileName() + ". " + fix);
      }
    }
    return Optional.empty();
  }

  /**
   * Describes a card on the PCI bus that is not from the device's vendor. A card of the same vendor
   * may be the device itself, or a twin that a container was not given.
   */
  Optional<String> cardOfAnotherVendor(DeviceInfo device) {
    return cards().stream()
        .filter(card -> !card.address().equals(device.pciAddress()))
        .filter(card -> !isFrom(card.vendor(), device))
        .map(PciCard::inWords)
        .findFirst();
  }

  private static boolean isFrom(String vendor, DeviceInfo device) {
    List<Feature> features = device.features();
    boolean hasVendorsFeature =
        vendor.equals(AMD)
            ? features.contains(Feature.OPENCL_AMD)
            : features.contains(Feature.CUDA) || features.contains(Feature.OPENCL_NVIDIA);
    return hasVendorsFeature || device.name().contains(vendor);
  }

  private List<PciCard> cards() {
    List<PciCard> cards = new ArrayList<>();
    for (Path slot : Folders.list(root.resolve("sys/bus/pci/devices"), "*")) {
      String vendor = VENDORS.get(Folders.systemValue(slot.resolve("vendor")));
      // 03 is a display controller and 12 an accelerator, such as the MI300X.
      if (vendor != null && Folders.systemValue(slot.resolve("class")).matches("0x(03|12).*")) {
        cards.add(new PciCard(vendor, slot.getFileName().toString()));
      }
    }
    return cards;
  }
}
