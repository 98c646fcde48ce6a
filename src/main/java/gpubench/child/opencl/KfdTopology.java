package gpubench.child.opencl;

import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What AMD's kernel driver knows of a card and ROCm's OpenCL leaves out: its PCI domain and its
 * last cache. A card's {@code location} is its bus, device and function in 16 bits.
 */
record KfdTopology(Map<String, String> environment, Path root) {
  private static final int FUNCTION_BITS = 3;
  private static final List<String> FILTERS =
      List.of(
          "ROCR_VISIBLE_DEVICES",
          "GPU_DEVICE_ORDINAL",
          "HIP_VISIBLE_DEVICES",
          "CUDA_VISIBLE_DEVICES");

  private record Node(Path folder, long domain, long location) {}

  /**
   * Returns the address of the card that OpenCL lists as number {@code rank} of {@code listed} at
   * that location, or empty unless exactly one whole card can be meant.
   */
  Optional<String> pciAddress(int location, int rank, int listed) {
    List<Node> nodes = nodes();
    if (nodes.isEmpty()) {
      return onTheBus(location).filter(_ -> listed == 1);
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
    long partitions =
        nodes.stream()
            .filter(
                node ->
                    node.domain() == card.domain()
                        && node.location() >> FUNCTION_BITS == location >> FUNCTION_BITS)
            .count();
    return Optional.of(String.format(Locale.ROOT, "%04x:", card.domain()) + withoutDomain(location))
        .filter(_ -> partitions == 1);
  }

  /** Returns the largest cache past the first level, or 0 if the cards at that place differ. */
  long lastCacheKib(int location) {
    List<Long> sizes =
        nodes().stream()
            .filter(node -> node.location() == location)
            .map(
                node ->
                    properties(node.folder().resolve("caches"))
                        .filter(cache -> number(cache.getValue(), "level") > 1)
                        .map(cache -> number(cache.getValue(), "size"))
                        .reduce(0L, Math::max))
            .distinct()
            .toList();
    return sizes.size() == 1 ? sizes.getFirst() : 0;
  }

  /** A container cannot read the nodes of cards that it was not given, and ROCm skips them too. */
  private List<Node> nodes() {
    return properties(root.resolve("sys/class/kfd/kfd/topology/nodes"))
        .filter(node -> number(node.getValue(), "simd_count") > 0)
        .map(
            node ->
                new Node(
                    node.getKey(),
                    number(node.getValue(), "domain"),
                    number(node.getValue(), "location_id")))
        .toList();
  }

  /** AMD's older drivers have no topology. */
  private Optional<String> onTheBus(int location) {
    List<String> cards =
        Folders.list(root.resolve("sys/bus/pci/devices"), "*:" + withoutDomain(location)).stream()
            .filter(card -> Folders.systemValue(card.resolve("vendor")).equals("0x1002"))
            .map(card -> card.getFileName().toString())
            .toList();
    return cards.stream().findFirst().filter(_ -> cards.size() == 1);
  }

  private static String withoutDomain(int location) {
    return String.format(
        Locale.ROOT, "%02x:%02x.%x", location >> 8, (location >> FUNCTION_BITS) & 31, location & 7);
  }

  /** Returns each numbered folder with the text of its properties, in the order of the numbers. */
  private static Stream<Map.Entry<Path, String>> properties(Path parent) {
    return Folders.list(parent, "[0-9]*").stream()
        .sorted(Comparator.comparingInt(folder -> folder.toString().length()))
        .map(folder -> Map.entry(folder, Folders.systemValue(folder.resolve("properties"))));
  }

  private static long number(String properties, String name) {
    Matcher line = Pattern.compile("(?m)^" + name + " (\\d{1,18})$").matcher(properties);
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }
}
