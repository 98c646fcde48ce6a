package gpubench.child.opencl;

import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads two facts about an AMD card from its Linux driver (KFD), because ROCm's OpenCL leaves them
 * out: the PCI domain and the size of the last-level cache. A card's {@code location} is its PCI
 * bus, device and function in 16 bits.
 */
record KfdTopology(Map<String, String> environment, Path root) {
  private static final int FUNCTION_BITS = 3;
  private static final List<String> FILTERS =
      List.of(
          "ROCR_VISIBLE_DEVICES",
          "GPU_DEVICE_ORDINAL",
          "HIP_VISIBLE_DEVICES",
          "CUDA_VISIBLE_DEVICES");

  private record Node(Path folder, long domain, long location) {
    boolean isOnTheSameBoard(Node other) {
      return domain == other.domain && location >> FUNCTION_BITS == other.location >> FUNCTION_BITS;
    }

    long lastCacheKib() {
      long largest = 0;
      for (Path cache : numberedFolders(folder.resolve("caches"))) {
        if (property(cache, "level") > 1) {
          largest = Math.max(largest, property(cache, "size"));
        }
      }
      return largest;
    }
  }

  /**
   * Returns the address of the card that OpenCL lists as number {@code rank} of {@code listed} at
   * that location, or empty unless exactly one whole card can be meant.
   */
  Optional<String> pciAddress(int location, int rank, int listed) {
    List<Node> nodes = nodes();
    if (nodes.isEmpty()) {
      return listed == 1 ? onTheBus(location) : Optional.empty();
    }
    List<Node> here = nodes.stream().filter(node -> node.location() == location).toList();
    // ROCm lists cards in the order of their nodes, unless a variable picks or reorders them.
    boolean reordered =
        FILTERS.stream().anyMatch(name -> !environment.getOrDefault(name, "").isBlank());
    if (here.size() != listed || (listed > 1 && reordered)) {
      return Optional.empty();
    }
    Node card = here.get(rank);
    // The partitions of one board differ only in their function, and its sensors cover them all.
    if (nodes.stream().filter(card::isOnTheSameBoard).count() > 1) {
      return Optional.empty();
    }
    return Optional.of("%04x:%s".formatted(card.domain(), withoutDomain(location)));
  }

  /** Returns the size of the last-level cache, or 0 if the cards at that location differ in it. */
  long lastCacheKib(int location) {
    Stream<Node> here = nodes().stream().filter(node -> node.location() == location);
    List<Long> sizes = here.map(Node::lastCacheKib).distinct().toList();
    return sizes.size() == 1 ? sizes.getFirst() : 0;
  }

  /** A container cannot read the nodes of cards that it was not given, and ROCm skips them too. */
  private List<Node> nodes() {
    return numberedFolders(root.resolve("sys/class/kfd/kfd/topology/nodes")).stream()
        .filter(node -> property(node, "simd_count") > 0)
        .map(node -> new Node(node, property(node, "domain"), property(node, "location_id")))
        .toList();
  }

  /** Finds the card on the PCI bus, for AMD's older drivers, which have no topology. */
  private Optional<String> onTheBus(int location) {
    List<String> cards =
        Folders.list(root.resolve("sys/bus/pci/devices"), "*:" + withoutDomain(location)).stream()
            .filter(card -> Folders.systemValue(card.resolve("vendor")).equals("0x1002"))
            .map(card -> card.getFileName().toString())
            .toList();
    return cards.size() == 1 ? Optional.of(cards.getFirst()) : Optional.empty();
  }

  private static String withoutDomain(int location) {
    return "%02x:%02x.%x".formatted(location >> 8, (location >> FUNCTION_BITS) & 31, location & 7);
  }

  /** Returns the folders in the order of their numbers, in which 10 comes after 9. */
  private static List<Path> numberedFolders(Path parent) {
    return Folders.list(parent, "[0-9]*").stream()
        .sorted(Comparator.comparingInt(folder -> folder.toString().length()))
        .toList();
  }

  private static long property(Path folder, String name) {
    return Folders.systemNumber(folder.resolve("properties"), name + " ").orElse(0);
  }
}
