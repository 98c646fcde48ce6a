package gpubench.pack;

import gpubench.Text;
import gpubench.warpmix.Reference;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The known answers: three warps of one header, at the pack's own dataset size. */
public record Vectors(String header, List<Warp> warps) {
  public static final int HEADER_BYTES = 32;
  static final int WARPS = 3;

  /** The 32 hashes from {@code nonce} on. */
  public record Warp(long nonce, List<Long> hashes) {
    /** Names the first nonce whose hash is not this warp's, with both hashes. */
    public Optional<String> firstDifference(List<Long> actual) {
      return IntStream.range(0, hashes.size())
          .filter(lane -> !hashes.get(lane).equals(actual.get(lane)))
          .mapToObj(
              lane ->
                  "nonce "
                      + Text.hex(nonce + lane)
                      + ": expected "
                      + Text.hex(hashes.get(lane))
                      + ", got "
                      + Text.hex(actual.get(lane)))
          .findFirst();
    }
  }

  /** Where the CPU reference first disagrees with these vectors. */
  public Optional<String> firstDifference(Reference reference, int datasetMib) {
    return warps.stream()
        .flatMap(
            warp ->
                warp.firstDifference(reference.hashWarp(header, warp.nonce(), datasetMib)).stream())
        .findFirst();
  }
}
