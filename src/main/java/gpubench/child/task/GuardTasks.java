package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.gate.KernelCheck;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.KernelPair;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.KernelResources;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.system.Progress;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tasks that set a changed pack, NEW, against an earlier pack of the same hash, OLD. */
public final class GuardTasks {
  private GuardTasks() {}

  /** Describes the first sign that the two packs are different hashes. Without one, it gives "". */
  public record FindDifferentAnswer(PackHandle old, PackHandle changed) implements Task<String> {
    private static final int HASHES = 4;

    @Override
    public String run(DeviceContext context) {
      LoadedPack before = context.loaded(old);
      LoadedPack after = context.loaded(changed);
      before.startReference();
      after.startReference();
      if (before.reference().isEmpty() || after.reference().isEmpty()) {
        return difference(before, after).or(() -> difference(after, before)).orElse("");
      }
      // Stored vectors may be out of date, which is for the gate to find.
      String header = before.pack.vectors().header();
      long nonce = before.pack.vectors().warps().getFirst().start();
      Function<LoadedPack, List<String>> answers =
          side ->
              side.withReference(cpu -> cpu.hashes(header, nonce, HASHES, side.pack.sizeMib()))
                  .orElseThrow();
      return new Vectors.Warp(header, 0, nonce, answers.apply(before))
          .firstDifference(answers.apply(after))
          .orElse("");
    }

    /**
     * Compares one pack's vectors with the other's reference, or else with the same vectors of the
     * other.
     */
    private static Optional<String> difference(LoadedPack known, LoadedPack other) {
      if (known.reference().isPresent()) {
        return Optional.empty();
      }
      for (Vectors.Warp warp : known.vectors().at(known.pack.sizeMib())) {
        List<String> answers =
            other
                .withReference(cpu -> warp.computedBy(cpu).hashes())
                .orElseGet(() -> storedAnswers(warp, other));
        Optional<String> difference = warp.firstDifference(answers);
        if (difference.isPresent()) {
          return difference;
        }
      }
      return Optional.empty();
    }

    /** Gives "" for a nonce that the pack has no vector of, which agrees with any hash. */
    private static List<String> storedAnswers(Vectors.Warp warp, LoadedPack pack) {
      Map<Long, String> byNonce = new HashMap<>();
      for (Vectors.Warp stored : pack.vectors().at(warp.datasetMib())) {
        for (int i = 0; i < stored.hashes().size() && stored.header().equals(warp.header()); i++) {
          byNonce.put(stored.nonce() + i, stored.hashes().get(i));
        }
      }
      return IntStream.range(0, warp.hashes().size())
          .mapToObj(i -> byNonce.getOrDefault(warp.nonce() + i, ""))
          .toList();
    }
  }

  /**
   * What each kernel gave for one nonce: its hash in hex or, for a found list, a phrase such as
   * "not listed at the target 00ff".
   */
  public record Disagreement(String header, long nonce, String old, String changed) {
    private static final Pattern LISTING =
        Pattern.compile("(not )?listed at the target (\\p{XDigit}+)");

    /** Returns the words for a side whose list has or lacks the nonce. */
    public static String listing(boolean listed, String target) {
      return (listed ? "" : "not ") + "listed at the target " + target;
    }

    public static boolean isAHash(String answer) {
      return answer.matches("\\p{XDigit}+");
    }

    /** Whether one side's answer cannot be right, given the true hash or "" if that is unknown. */
    public static boolean contradicts(String answer, String trueHash) {
      Matcher listing = LISTING.matcher(answer);
      if (listing.matches() && !trueHash.isEmpty()) {
        String target = listing.group(2);
        return (trueHash.substring(0, target.length()).compareTo(target) <= 0)
            != (listing.group(1) == null);
      }
      return isAHash(answer) && !trueHash.startsWith(answer) && !answer.startsWith(trueHash);
    }
  }

  /**
   * The outcome of {@link CompareHashes}.
   *
   * @param comparedHits how many hits were compared, or null if the comparison covered every hash
   * @param differing how many nonces of the last range differ
   */
  public record Compared(
      long nonces, @Nullable Long comparedHits, long differing, List<Disagreement> first) {}

  /**
   * Gives both gated kernels the same random headers and nonces, until the time is up or they
   * disagree. Unless both {@code fit} on the device, each frees the other's tables before it runs.
   */
  public record CompareHashes(
      PackHandle old, PackHandle changed, int datasetMib, double seconds, boolean fit)
      implements Task<Compared> {
    // A new header may make the tables be built again, which gets at most this share of the time.
    private static final double SHARE_FOR_NEW_HEADERS = 0.2;

    @Override
    public Compared run(DeviceContext context) {
      HashKernel before = context.verified(old, Role.HONEST).kernel;
      HashKernel after = context.verified(changed, Role.HONEST).kernel;
      Consumer<HashKernel> makeRoomFor =
          kernel -> {
            if (!fit) {
              (kernel.equals(before) ? after : before).loaded.setup.close();
            }
          };
      KernelPair pair =
          KernelPair.of(
              KernelOutput.of(before, datasetMib), KernelOutput.of(after, datasetMib), makeRoomFor);
      Compared compared = compare(pair, before.pack(), after, context);
      pair.close();
      return compared;
    }

    private Compared compare(
        KernelPair pair, Pack oldPack, HashKernel after, DeviceContext context) {
      RandomGenerator random = context.device().random;
      long lastNonce =
          Vectors.lastNonce(Math.min(oldPack.spec().nonceBits(), after.pack().spec().nonceBits()));
      Recipe recipe = after.loaded.recipe;
      boolean headersAreFree = recipe.setupFreeOf(Variable.HEADER) == recipe.setup().size();
      long start = context.clock.nanos();
      double secondsOnNewHeaders = 0;
      byte[] header = new byte[oldPack.vectors().headerBytes()];
      long nonces = 0;
      Long hits = null;
      while (true) {
        double elapsed = context.clock.secondsSince(start);
        context.progress.working(
            new Progress.Activity("comparing hashes", null, Math.max(0, seconds - elapsed), null));
        boolean isNew = headersAreFree || secondsOnNewHeaders <= SHARE_FOR_NEW_HEADERS * elapsed;
        if (isNew) {
          random.nextBytes(header);
        }
        KernelPair.RangeResult range =
            pair.compare(
                HexFormat.of().formatHex(header), new KernelPair.FirstNonces(random, lastNonce));
        secondsOnNewHeaders += isNew ? context.clock.secondsSince(start) - elapsed : 0;
        nonces += range.nonces();
        if (range.comparedHits() != null) {
          hits = range.comparedHits() + (hits == null ? 0 : hits);
        }
        if (range.differing() > 0 || context.clock.secondsSince(start) >= seconds) {
          return new Compared(nonces, hits, range.differing(), range.first());
        }
      }
    }
  }

  /** Returns one hash by the pack's reference, or "" if it has none that runs here. */
  public record AskTheReference(PackHandle pack, int datasetMib, String header, long nonce)
      implements Task<String> {
    @Override
    public String run(DeviceContext context) {
      return context
          .loaded(pack)
          .withReference(cpu -> cpu.hashesOf(header, List.of(nonce), datasetMib).getFirst())
          .orElse("");
    }
  }

  /**
   * Compiles a pack's hash for CUDA, and lists what each stage needs. Without a compiler it lists
   * nothing.
   */
  public record MeasureResources(Pack pack, Variant variant)
      implements Task<List<KernelResources>> {
    @Override
    public List<KernelResources> run(DeviceContext context) {
      DeviceInfo device = context.deviceInfo();
      boolean onCuda = device.lane() == Lane.Name.CUDA;
      String architecture = onCuda ? device.architecture() : context.target.cudaArchitecture();
      Shape shape =
          pack.shapeFor(
              List.of(Feature.CUDA),
              onCuda ? context.target.shape() : null,
              onCuda ? variant : Variant.DEFAULT,
              "--tune");
      return new KernelCheck(pack, architecture, null, context.progress, context.supervisor)
          .resourcesOfTheHash(context.cuda, shape);
    }
  }
}
