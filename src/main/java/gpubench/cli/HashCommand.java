package gpubench.cli;

import gpubench.Failure;
import gpubench.Text;
import gpubench.bench.Bench;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.warpmix.Reference;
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
    List<Long> hash(long firstNonce, int warps);
  }

  @Option(names = "--header", required = true, paramLabel = "HEX", description = "32 bytes.")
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
    super(terminal);
  }

  @Override
  public void run() {
    String headerHex = Text.hexBytes(header, Vectors.HEADER_BYTES, "--header");
    long first = new Setting("--nonce", nonce).unsignedLong();
    int nonces = new Setting("--count", count).integer(1, Integer.MAX_VALUE);
    if (Long.compareUnsigned(first + nonces - 1, first) < 0) {
      throw Text.invalid(
          "--count", count, "at most " + -first + ", where the nonces end at 2^64 - 1");
    }
    Place place = new Setting("--on", on).constant(Place.class);
    Pack pack = options.pack();
    int mib = options.datasetMib(pack);
    if (place == Place.REFERENCE) {
      Reference reference = new Reference(pack.parameters());
      print(
          first,
          nonces,
          (from, warps) ->
              LongStream.range(0, warps)
                  .parallel()
                  .boxed()
                  .flatMap(
                      warp ->
                          reference.hashWarp(headerHex, from + warp * Reference.WARP, mib).stream())
                  .toList());
      return;
    }
    Pack.Unit unit = place == Place.INLINE ? Pack.Unit.INLINE : Pack.Unit.HONEST;
    try (Bench bench = startBench()) {
      open(bench);
      bench.buildWithFill(
          pack,
          unit,
          (unit == Pack.Unit.INLINE ? options.tuning().inline() : options.tuning().honest())
              .variant());
      print(
          first,
          nonces,
          (from, warps) -> bench.hash(pack, unit, mib, headerHex, from, warps * Reference.WARP));
    }
  }

  // A lane's hash depends on its whole warp, so whole warps are hashed and the ends cut off.
  private void print(long first, int nonces, Hasher hasher) {
    long aligned = first & -Reference.WARP;
    long skipped = first - aligned;
    long end = skipped + nonces;
    for (long done = 0; done < end; done += WARPS_PER_CALL * Reference.WARP) {
      List<Long> hashes =
          hasher.hash(
              aligned + done,
              (int) Math.min(WARPS_PER_CALL, Math.ceilDiv(end - done, Reference.WARP)));
      StringBuilder lines = new StringBuilder();
      for (long i = Math.max(done, skipped); i < Math.min(end, done + hashes.size()); i++) {
        lines
            .append(Text.hex(aligned + i))
            .append(' ')
            .append(Text.hex(hashes.get((int) (i - done))))
            .append('\n');
      }
      if (!terminal.print(lines.toString())) {
        throw Failure.STOPPED.error(
            "cannot write the hashes: standard output is closed or its disk is full.");
      }
    }
  }
}
