package gpubench.results.health;

import gpubench.device.DeviceInfo;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of writing patterns over a device's memory and reading them back.
 *
 * @param patterns how many patterns were read back from all of the tested memory
 * @param errors how often a 64-bit word was read back wrong. A word counts once for each pattern.
 */
public record MemoryFindings(
    long testedMib, long totalMib, int patterns, long errors, List<WrongWord> firstErrors) {
  /**
   * One word that was read back wrong. Addresses count bytes from the start of the tested memory,
   * since drivers do not tell physical addresses. Addresses and values are in hex.
   *
   * @param dataOfAddress the other address whose pattern was read here, if this is an address fault
   */
  public record WrongWord(
      String address,
      String written,
      String read,
      List<Integer> wrongBits,
      @Nullable String dataOfAddress) {
    private static final int MOST_BITS_LISTED = 4;

    String inWords() {
      if (dataOfAddress != null) {
        return address + " returned the data of " + dataOfAddress + " (an address fault)";
      }
      if (wrongBits.size() > MOST_BITS_LISTED) {
        return address + " returned " + read + " for " + written;
      }
      String bits = wrongBits.stream().map(String::valueOf).collect(Collectors.joining(" and "));
      return address + " had " + (wrongBits.size() == 1 ? "bit " : "bits ") + bits + " wrong";
    }
  }

  public static MemoryFindings notBegun(DeviceInfo device) {
    return new MemoryFindings(0, device.memoryMib(), 0, 0, List.of());
  }
}
