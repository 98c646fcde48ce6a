package gpubench.child.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The checksums of tables that have proved right word by word, which spare a second proof. */
public final class ProvedTables {
  private record Proof(long words, int checksum) {}

  private final OpenDevice openDevice;
  private final Map<String, Proof> byName = new HashMap<>();

  ProvedTables(OpenDevice openDevice) {
    this.openDevice = openDevice;
  }

  /**
   * Returns what {@code prove} finds wrong with the table's first words, unless they lie within
   * words that it has proved before, and the checksum of those has not changed.
   */
  public Optional<String> difference(
      String name, SplitBuffer table, long words, Supplier<Optional<String>> prove) {
    Proof earlier = byName.get(name);
    if (earlier != null
        && earlier.words() >= words
        && earlier.checksum() == openDevice.checks().checksum(table.parts(), earlier.words())) {
      return Optional.empty();
    }
    // The checksum comes first, so that it cannot take in a word that goes bad after its proof.
    Proof proof = new Proof(words, openDevice.checks().checksum(table.parts(), words));
    Optional<String> difference = prove.get();
    byName.compute(name, (_, _) -> difference.isEmpty() ? proof : null);
    return difference;
  }
}
