package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.DumpBuffers;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.StorePart;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.StoppedException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "hash", description = "Prints one line for each nonce: the nonce and its hash.")
final class HashCommand extends SharedOptionsCommand {
  private static final int NONCES_PER_CALL = 1 << 14;

  /** What computes the hashes: one of the three kernels, or the CPU reference. */
  enum ComputedBy {
    DEVICE,
    INLINE,
    PARTIAL,
    REFERENCE
  }

  @Option(
      names = "--header",
      paramLabel = "HEX",
      description = "As many bytes as the pack's headers have (the header of its vectors).")
  private @Nullable String header;

  @Option(
      names = "--nonce",
      required = true,
      paramLabel = "N",
      description =
          "The first nonce, in decimal, as 0x hex, or as 16 hex digits with a letter among them.")
  private String nonce = "";

  @Option(names = "--count", paramLabel = "K", description = "How many nonces (1).")
  private int nonces = 1;

  @Option(
      names = "--on",
      paramLabel = "WHERE",
      description = "device, inline, partial or reference (device).")
  private ComputedBy on = ComputedBy.DEVICE;

  @Option(
      names = "--dump",
      paramLabel = "DIR",
      description =
          "Also writes every buffer there, after set-up and after each stage of one launch.")
  private @Nullable Path dump;

  HashCommand() {
    super(TO_LOAD_A_PACK + " --tune-inline --dataset-mib --stored");
  }

  @Override
  void readOptions() {
    super.readOptions();
    if (dump != null) {
      if (on == ComputedBy.REFERENCE) {
        throw new BadInputException(
            "a reference has no buffers to dump. Leave out --dump or --on.");
      }
      Folders.requireNewOrEmpty(dump, "--dump");
    }
    if (on == ComputedBy.REFERENCE) {
      ignoreAllBut("--pack", "--set", "--dataset-mib");
      return;
    }
    requireOneDevice();
    if (on != ComputedBy.PARTIAL) {
      ignore("--stored");
    } else if (options.later().storedPpm().size() != 1) {
      throw new BadInputException(
          "--on partial needs one share of the dataset to store, such as --stored 50.");
    }
    // This command runs one variant of one kernel, and never searches for the best.
    TuningPlan.Choice choice = tuningChoice();
    ignoreIf(on != ComputedBy.DEVICE || choice.search(), "--tune");
    ignoreIf(on == ComputedBy.DEVICE || choice.search(), "--tune-inline");
    String pinnedShape = choice.variant().shape();
    ignoreIf(pinnedShape != null && !pinnedShape.equals(options.target().shape()), "--shape");
  }

  /** The partial kernel takes the inline kernel's tuning. */
  private TuningPlan.Choice tuningChoice() {
    return on == ComputedBy.DEVICE ? options.tuning().honest() : options.tuning().inline();
  }

  @Override
  void execute() {
    Pack pack = loadPack().showingEveryLog();
    String headerHex =
        header == null
            ? pack.vectors().header()
            : Text.hexBytes(header, pack.vectors().headerBytes(), "--header");
    long first = firstNonce();
    requireInRange(first, pack.spec().nonceBits());
    int mib = options.datasetMibFor(pack);
    pack.algorithm()
        .flatMap(algorithm -> algorithm.caveat(mib))
        .ifPresent(caveat -> terminal.note("note: these hashes are " + caveat + "."));
    if (on == ComputedBy.REFERENCE) {
      printFromTheReference(pack, headerHex, first, mib);
    } else {
      printFromTheDevice(pack, headerHex, first, mib);
    }
  }

  private void printFromTheReference(Pack pack, String headerHex, long first, int mib) {
    if (pack.algorithm().isEmpty()) {
      String wanted = "device or inline, since pack " + pack.name() + " names no reference";
      throw Text.invalid("--on", "reference", wanted);
    }
    try (Reference reference = pack.algorithm().get().newReference()) {
      print(
          pack,
          first,
          NONCES_PER_CALL,
          (from, some) ->
              reference.hashesOf(
                  headerHex, LongStream.range(0, some).map(i -> from + i).boxed().toList(), mib));
    }
  }

  private void printFromTheDevice(Pack pack, String headerHex, long first, int mib) {
    Role role = on == ComputedBy.DEVICE ? Role.HONEST : new Role(Text.word(on));
    try (Bench bench = startBench(terminal)) {
      Recipe recipe = pack.recipe(open(bench, pack).lane());
      if (!recipe.hashes().containsKey(role)) {
        String reason = "pack " + pack.name() + " has no " + role + " kernel";
        throw Text.invalid("--on", Text.word(on), "device or reference, since " + reason);
      }
      PackHandle handle = bench.load(pack);
      bench.call(new Build(handle, Role.FILL, Variant.DEFAULT));
      bench.call(new Build(handle, role, tuningChoice().variant()));
      if (on == ComputedBy.PARTIAL) {
        bench.call(new StorePart(handle, options.later().storedPpm().getFirst()));
      }
      if (dump != null) {
        String launch =
            bench.call(new DumpBuffers(handle, role, mib, headerHex, first, nonces, dump.toUri()));
        terminal.note("dump: " + dump + " has the buffers of " + launch + ".");
      }
      ResultLayout result = recipe.result();
      if (!result.writesHashes()) {
        terminal.note(
            "note: this kernel only compares, so these are the "
                + Byte.SIZE * result.hashBytes()
                + " leading bits that a search of its target finds.");
      }
      print(
          pack,
          first,
          result.writesHashes() ? NONCES_PER_CALL : 1,
          (from, some) -> bench.call(new HashNonces(handle, role, mib, headerHex, from, some)));
    }
  }

  /** The gate prints a nonce as 16 hex digits. If none is a letter, they are read as decimal. */
  private long firstNonce() {
    String digits = nonce.strip();
    if (digits.matches("\\d{16}")) {
      String advice = "If it is hex, as the gate prints a nonce, write 0x" + digits + ".";
      terminal.warn("--nonce " + digits + " is read as decimal. " + advice);
    } else if (digits.matches("\\p{XDigit}{16}")) {
      return HexFormat.fromHexDigitsToLong(digits);
    }
    return new Setting("--nonce", nonce).unsignedLong();
  }

  private void requireInRange(long first, int bits) {
    long last = Vectors.lastNonce(bits);
    if (Long.compareUnsigned(first, last) > 0) {
      throw Text.invalid("--nonce", nonce, "at most 2^" + bits + " - 1 for this pack");
    }
    if (Long.compareUnsigned(nonces - 1, last - first) > 0) {
      String wanted =
          "at most " + (last - first + 1) + ", where the nonces end at 2^" + bits + " - 1";
      throw Text.invalid("--count", String.valueOf(nonces), wanted);
    }
  }

  /** {@code hasher} takes a first nonce and a count. */
  private void print(
      Pack pack, long first, int atOnce, BiFunction<Long, Integer, List<String>> hasher) {
    Algorithm algorithm = pack.algorithm().orElse(null);
    for (long done = 0; done < nonces; done += atOnce) {
      long next = first + done;
      StringBuilder lines = new StringBuilder();
      for (String hash : hasher.apply(next, (int) Math.min(atOnce, nonces - done))) {
        lines.append(Text.hex(next++)).append(' ');
        lines.append(withMixApart(hash, algorithm)).append('\n');
      }
      if (!terminal.print(lines.toString())) {
        throw new StoppedException(
            "cannot write the hashes: standard output is closed or its disk is full.");
      }
    }
  }

  /** A mix digest that follows the hash, as Ethash's does, gets a column of its own. */
  private static String withMixApart(String hash, @Nullable Algorithm algorithm) {
    if (algorithm == null
        || algorithm.mixBytes() == 0
        || hash.length() <= 2 * algorithm.hashBytes()) {
      return hash;
    }
    return new StringBuilder(hash).insert(2 * algorithm.hashBytes(), ' ').toString();
  }
}
