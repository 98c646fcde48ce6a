package gpubench.device;

import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks for a card without asking a driver, since a broken driver reports none. */
public final class GpuHardware {
  private static final Map<String, String> VENDORS = Map.of("0x10de", "NVIDIA", "0x1002", "AMD");

  private GpuHardware() {}

  /** Returns a sign of a GPU under that file system root. scripts/setup.sh looks for the same. */
  public static Optional<String> evidence(Path root) {
    Stream<String> nodes =
        Folders.list(root.resolve("dev"), "{nvidia[0-9]*,kfd,dxg}").stream()
            .map(node -> "/dev/" + node.getFileName() + " exists");
    Stream<String> cards =
        Folders.list(root.resolve("sys/bus/pci/devices"), "*").stream()
            .flatMap(card -> describe(card).stream());
    return Stream.concat(nodes, cards).findFirst();
  }

  private static Optional<String> describe(Path card) {
    // 03 is a display controller and 12 an accelerator, such as the MI300X.
    boolean computes = Folders.systemValue(card.resolve("class")).matches("0x(03|12).*");
    return Optional.ofNullable(VENDORS.get(Folders.systemValue(card.resolve("vendor"))))
        .filter(_ -> computes)
        .map(vendor -> vendor + " card at PCI " + card.getFileName());
  }
}
