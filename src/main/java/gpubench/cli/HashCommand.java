package gpubench.cli;

import gpubench.Failure;
import gpubench.hash.Reference;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.task.Bench;
import gpubench.task.Build;
import gpubench.task.HashNonces;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.List;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "hash", description = "Prints one line for each nonce: the nonce and its hash.")
final class HashCommand extends BenchCommand {
  private static final int WARPS_PER_CALL = 512;

  private enum Place {
    DEVICE,
    INLINE,
    REFERENCE
  }

  /** The hashes of whole warps. */
  private interface Hasher {
    List<String> hash(long firstNonce, int warps);
  }

  @Option(
      names = "--header",
      required = true,
      paramLabel = "HEX",
      description = "32 bytes, or as long as a custom pack's headers.")
  private String header = "";

  @Option(
      names = "--nonce",
      required = true,
      paramLabel = "N",
      description = "The first nonce, in decimal or as 0x hex.")
  private String nonce = "";

  @Option(names = "--count", paramLabel = "K", description = "How many nonces (1).")
  private String count = "1";

  @Option(
      names = "--on",
      paramLabel = "WHERE",
      description = "device, inline or reference (device).")
  private String on = "device";

  HashCommand(Terminal terminal) {
    super(terminal, TO_LOAD_A_PACK + " --tune-inline --dataset-mib");
  }

  @Override
  public void run() {
    Pack pack = packs().pack();
    String headerHex = Text.hexBytes(header, pack.vectors().headerBytes(), "--header");
    long first = new Setting("--nonce", nonce).unsignedLong();
    int nonces = new Setting("--count", count).integer(1, Integer.MAX_VALUE);
    requireInRange(first, nonces, pack.design().nonceBits());
    Place place = new Setting("--on", on).constant(Place.class);
    int mib = packs().datasetMib(pack);
    pack.algorithm()
        .flatMap(algorithm -> algorithm.caveat(mib))
        .ifPresent(caveat -> terminal.note("note: these hashes are " + caveat + "."));
    if (place == Place.REFERENCE) {
      Reference reference =
          pack.algorithm()
              .orElseThrow(
                  () ->
                      Text.invalid(
                          "--on",
                          on,
                          "device or inline, since pack " + pack.name() + " names no reference"))
              .newReference();
      print(
          pack,
          first,
          nonces,
          (from, warps) ->
              LongStream.range(0, warps)
                  .parallel()
                  .boxed()
                  .flatMap(
                      warp ->
                          reference
                              .hashes(headerHex, from + warp * Reference.WARP, Reference.WARP, mib)
                              .stream())
                  .toList());
      return;
    }
    Role role = place == Place.INLINE ? Role.INLINE : Role.HONEST;
    try (Bench bench = startBench()) {
      if (pack.recipe(open(bench, pack).lane()).result() instanceof Result.Found) {
        throw Failure.BAD_INPUT.error(
            "pack %s only lists the nonces that meet a target, so its kernel has no hashes to show."
                + " Use 'gate', or --on reference if the pack names one.",
            pack.name());
      }
      bench.call(new Build(pack, Role.FILL, Variant.DEFAULT));
      bench.call(
          new Build(
              pack,
              role,
              (role.equals(Role.INLINE) ? tuning().inline() : tuning().honest()).variant()));
      print(
          pack,
          first,
          nonces,
          (from, warps) ->
              bench.call(new HashNonces(pack, role, mib, headerHex, from, warps * Reference.WARP)));
    }
  }

  private void requireInRange(long first, int nonces, int bits) {
    long last = Vectors.lastNonce(bits);
    if (Long.compareUnsigned(first, last) > 0) {
      throw Text.invalid("--nonce", nonce, "at most 2^" + bits + " - 1 for this pack");
    }
    if (Long.compareUnsigned(nonces - 1, last - first) > 0) {
      throw Text.invalid(
          "--count",
          count,
          "at most " + (last - first + 1) + ", where the nonces end at 2^" + bits + " - 1");
    }
  }

  // A nonce's hash may depend on its whole warp, so whole warps are hashed and the ends cut off.
  private void print(Pack pack, long first, int nonces, Hasher hasher) {
    int hashDigits =
        pack.algorithm().map(algorithm -> 2 * algorithm.hashBytes()).orElse(Integer.MAX_VALUE);
    long aligned = first & -Reference.WARP;
    long skipped = first - aligned;
    long end = skipped + nonces;
    for (long done = 0; done < end; done += WARPS_PER_CALL * Reference.WARP) {
      List<String> hashes =
          hasher.hash(
              aligned + done,
              (int) Math.min(WARPS_PER_CALL, Math.ceilDiv(end - done, Reference.WARP)));
      StringBuilder lines = new StringBuilder();
      for (long i = Math.max(done, skipped); i < Math.min(end, done + hashes.size()); i++) {
        String hash = hashes.get((int) (i - done));
        lines
            .append(Text.hex(aligned + i))
            .append(' ')
            .append(
                hash.length() > hashDigits
                    ? hash.substring(0, hashDigits) + " " + hash.substring(hashDigits)
                    : hash)
            .append('\n');
      }
      if (!terminal.print(lines.toString())) {
        throw Failure.STOPPED.error(
            "cannot write the hashes: standard output is closed or its disk is full.");
      }
    }
  }
}
