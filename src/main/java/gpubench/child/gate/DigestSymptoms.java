package gpubench.child.gate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.OpenDevice;
import gpubench.child.output.digests.DigestOutput;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Storage;
import gpubench.system.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads what a failing kernel's raw output shows about its fault, with the help of known hashes.
 */
final class DigestSymptoms {
  // The known hashes lie this far into the searched launch, so that a shift either way shows.
  private static final int LEAD = 512;
  private static final int MOST_PLACES_LISTED = 8;
  // A shorter hash could occur in the output by chance.
  private static final int LEAST_BYTES_TO_SEARCH = 4;

  /**
   * Known hashes that were found in the output.
   *
   * @param displacement how many bytes later they lie than they should with that stride
   */
  record Sighting(Order order, long stride, long displacement) {}

  private final DigestOutput output;
  private final ResultLayout.Digest layout;
  private final Vectors.Warp known;

  DigestSymptoms(DigestOutput output, Vectors.Warp known) {
    this.output = output;
    this.known = known;
    layout = output.layout();
  }

  /** Returns a sentence for each symptom that two launches of the known warp show. */
  List<String> describe() {
    output.prepareSmallLaunches();
    Job job = output.jobAlone(known);
    byte[] raw = output.rawOutput(job);
    List<String> hashes = digestsIn(raw, job);
    List<String> again = digestsIn(output.rawOutput(job), job);
    byte[] poison =
        Words.bytes(
            IntStream.generate(() -> OpenDevice.POISON)
                .limit(raw.length / Integer.BYTES)
                .toArray());
    List<String> blank = digestsIn(poison, job);
    int unwritten =
        (int)
            IntStream.range(0, job.count()).filter(i -> hashes.get(i).equals(blank.get(i))).count();
    int unsteady =
        (int)
            IntStream.range(0, job.count())
                .filter(i -> !hashes.get(i).equals(again.get(i)))
                .count();

    List<String> sentences = new ArrayList<>();
    String poisoned =
        " still hold the value "
            + Integer.toHexString(OpenDevice.POISON)
            + " with which gpubench fills the buffer";
    if (unwritten == job.count()) {
      sentences.add(
          "The output was never written: all the digests"
              + poisoned
              + ". Check which argument gets the buffer result.");
    } else if (unwritten > 0) {
      sentences.add(
          String.format(
              "Part of the output was never written: %s of %s digests%s. Check nonces_per_thread,"
                  + " threads_per_nonce and digest.stride. A kernel may have its own value for the"
                  + " first two.",
              unwritten, job.count(), poisoned));
    } else if (job.count() > 1 && hashes.stream().distinct().count() == 1) {
      sentences.add(
          "Every nonce gets the same hash, so the thread's number does not reach the hash.");
    }
    if (unsteady > 0) {
      sentences.add(
          String.format(
              "Two launches of the same nonces disagree on %s of %s hashes. So threads race, or the"
                  + " kernel reads memory that it has not written or that an earlier launch has"
                  + " changed.",
              unsteady, job.count()));
    }
    int first = job.placeOf(known.nonce());
    whichAreRight(hashes.subList(first, job.count()), first).ifPresent(sentences::add);
    return sentences;
  }

  /** Searches a launch around the known warp for its first hashes, in every byte order. */
  List<Sighting> sightings() {
    HashKernel kernel = output.kernel();
    if (layout.placement() != null || layout.hashBytes() < LEAST_BYTES_TO_SEARCH) {
      return List.of();
    }
    Job job = output.jobAlone(known);
    // A kernel that needs memory for each nonce may have no room for a longer launch, and is slow.
    int longer = kernel.wholeGroups(2 * LEAD);
    if (kernel.loaded.recipe.buffers().stream().noneMatch(Storage::followsTheBatch)
        && kernel.batches.allowed(longer) >= longer) {
      job = kernel.jobAround(known.header(), known.start(), LEAD, longer);
    }
    String raw = new String(output.rawOutput(job), ISO_8859_1);
    int place = job.placeOf(known.nonce());
    List<Sighting> sightings = new ArrayList<>();
    for (Order order : Order.values()) {
      int first = offsetIn(raw, 0, order);
      int second = known.hashes().size() > 1 ? offsetIn(raw, 1, order) : -1;
      List<Integer> strides =
          new ArrayList<>(List.of(second > first ? second - first : layout.stride()));
      if (second < 0 && place > 0) {
        // One hash alone cannot tell a longer stride from a shift.
        strides.add(first / place);
      }
      for (int stride : first < 0 ? List.<Integer>of() : strides) {
        if (stride >= layout.hashBytes()) {
          sightings.add(new Sighting(order, stride, first - (long) place * stride));
        }
      }
    }
    return sightings;
  }

  /** Returns where that known hash lies in the output, or -1. A byte is a character of the text. */
  private int offsetIn(String raw, int index, Order order) {
    String answer = known.hashes().get(index);
    if (answer.length() < 2 * layout.hashBytes()
        || (order == Order.WORDS && layout.hashBytes() % Integer.BYTES != 0)) {
      return -1;
    }
    byte[] hash = HexFormat.of().parseHex(answer, 0, 2 * layout.hashBytes());
    return raw.indexOf(new String(order.arrange(hash), ISO_8859_1));
  }

  /** {@code first} is the place in the launch of the first known nonce, and of the first hash. */
  private Optional<String> whichAreRight(List<String> hashes, int first) {
    List<Integer> wrong = known.differences(hashes).boxed().toList();
    List<Integer> right =
        IntStream.range(0, known.hashes().size())
            .filter(i -> !wrong.contains(i))
            .map(i -> first + i)
            .boxed()
            .toList();
    if (wrong.isEmpty() || right.isEmpty()) {
      return Optional.empty();
    }
    if (right.equals(List.of(0))) {
      return Optional.of(
          "Only the first nonce of the group is right, so check how a thread derives its nonce and"
              + " its share of any buffer, and check digest.stride.");
    }
    String places =
        right.stream()
            .limit(MOST_PLACES_LISTED)
            .map(String::valueOf)
            .collect(Collectors.joining(", "));
    return Optional.of(
        String.format(
            "Only %s of %s consecutive nonces are right, at the places %s%s of the launch.",
            right.size(),
            known.hashes().size(),
            places,
            right.size() > MOST_PLACES_LISTED ? " and others" : ""));
  }

  private List<String> digestsIn(byte[] raw, Job job) {
    return layout.hashes(Arrays.copyOf(raw, job.count() * layout.stride()));
  }
}
