package gpubench.child.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.DeviceContext;
import gpubench.child.gate.Diagnosis;
import gpubench.child.gate.Gate;
import gpubench.child.gate.Gate.SiblingProgram;
import gpubench.child.gate.KernelCheck;
import gpubench.child.kernel.BufferDump;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.Job;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.output.KernelOutput;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.FreeTables;
import gpubench.device.KernelResources;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.system.Sha256;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tasks that check whether a pack's kernels are right, or show what they compute. */
public final class GateTasks {
  private GateTasks() {}

  /**
   * Checks the kernel in use at the pack's own size and at {@code datasetMib}. Only a kernel that
   * has passed can be timed.
   */
  public record GateKernel(PackHandle pack, Role role, @Nullable Integer datasetMib)
      implements Task<GateResult>, Task.PackSetup {
    public GateKernel(PackHandle pack, Role role) {
      this(pack, role, null);
    }

    @Override
    public GateResult run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      Gate.Decision verdict =
          Gate.check(loaded, role, datasetMib != null ? datasetMib : loaded.pack.sizeMib());
      context.noteVerdict(loaded.kernel(role), verdict.kernel());
      return verdict.result();
    }
  }

  /** Builds the honest kernel and its tables, and gates it like {@link GateKernel}. */
  public record BuildAndGate(PackHandle pack, Variant variant, @Nullable Integer datasetMib)
      implements Task<GateResult>, Task.PackSetup {
    public BuildAndGate(PackHandle pack, Variant variant) {
      this(pack, variant, null);
    }

    @Override
    public GateResult run(DeviceContext context) {
      context.loaded(pack).startReference();
      new Build(pack, Role.FILL, Variant.DEFAULT).run(context);
      new Build(pack, Role.HONEST, variant).run(context);
      return new GateKernel(pack, Role.HONEST, datasetMib).run(context);
    }
  }

  /** Compiles and gates another program in the first pack's variant, and keeps nothing of it. */
  public record GateProgram(PackHandle first, Pack program, int datasetMib)
      implements Task<GateResult> {
    @Override
    public GateResult run(DeviceContext context) {
      HashKernel gated = context.loaded(first).kernel(Role.HONEST);
      SiblingProgram sibling = new SiblingProgram(context, program, List.of(gated));
      if (!sibling.sharesTables()) {
        // Two datasets may not fit.
        new FreeTables(first).perform(context);
      }
      GateResult result;
      try {
        sibling.build(gated.shape.variant());
        result = sibling.gate(datasetMib).result();
      } catch (BenchException e) {
        // After a fault of the device the child is replaced, and closing would hide the cause.
        if (!(e instanceof StoppedException)) {
          sibling.loaded.close();
        }
        throw e;
      }
      sibling.loaded.close();
      return result;
    }
  }

  /** Compiles a pack's kernels for one lane without opening a device, and says what was checked. */
  public record CheckKernels(Pack pack, Lane.Name lane, @Nullable URI keep)
      implements Task<KernelReport> {
    @Override
    public KernelReport run(DeviceContext context) {
      KernelCheck check =
          new KernelCheck(
              pack,
              context.target.cudaArchitecture(),
              keep == null ? null : Path.of(keep),
              context.progress,
              context.supervisor);
      return lane == Lane.Name.CUDA ? check.onCuda(context.cuda) : check.onOpenCl(context.openCl);
    }
  }

  /**
   * What {@link CheckKernels} has found on one lane.
   *
   * @param verdict says what was checked, and with which compiler
   * @param resources what each kernel needs, by its program and entry point. Only CUDA tells that.
   */
  public record KernelReport(
      String verdict, Map<String, KernelResources> resources, List<String> warnings) {}

  /**
   * Collects the known answers by which stored runs of a custom pack are told from runs of another
   * hash. A built-in family needs none, because its parameters fix its hash.
   *
   * <p>The answers are the pack's vectors. Two packs may have no vector in common, so a pack's
   * reference also hashes a few inputs that are the same for all packs, at the measured size.
   */
  public record CollectAnswers(PackHandle handle, int datasetMib)
      implements Task<Map<String, String>> {
    // Stored runs hold digests that follow from these values, so they must never change.
    private static final long COMMON_NONCE = 4096;
    private static final int COMMON_HASHES = 4;
    private static final String COMMON_HEADER = "common";

    @Override
    public Map<String, String> run(DeviceContext context) {
      LoadedPack loaded = context.loaded(handle);
      Pack pack = loaded.pack;
      Map<String, String> answers = new TreeMap<>();
      if (pack.guarantees(Guarantee.KNOWN_ARGUMENTS)) {
        return answers;
      }

      loaded.vectors().warps().forEach(warp -> add(answers, pack, warp));
      String header = Vectors.usualHeader(pack.vectors().headerBytes());
      loaded
          .withReference(
              reference -> reference.hashes(header, COMMON_NONCE, COMMON_HASHES, datasetMib))
          .map(hashes -> new Vectors.Warp(COMMON_HEADER, datasetMib, COMMON_NONCE, hashes))
          .ifPresent(warp -> add(answers, pack, warp));
      return answers;
    }

    private static void add(Map<String, String> answers, Pack pack, Vectors.Warp warp) {
      // A pack may list its vectors with or without their mix digests.
      boolean mayHaveMix = pack.algorithm().map(Algorithm::mixBytes).orElse(0) > 0;
      List<String> hashes = warp.hashes();
      String input = warp.header() + " " + warp.datasetMib() + " ";
      for (int i = 0; i < hashes.size(); i++) {
        String hash = mayHaveMix ? hashes.get(i).substring(0, 2 * pack.hashBytes()) : hashes.get(i);
        answers.put(digest(input + Text.hex(warp.nonce() + i)), digest(hash));
      }
    }

    private static String digest(String text) {
      return Text.brief(Sha256.hex(text.getBytes(UTF_8)));
    }
  }

  /** Returns the hashes of consecutive nonces, as the kernel computes them. No gate comes first. */
  public record HashNonces(
      PackHandle pack, Role role, int datasetMib, String header, long firstNonce, int count)
      implements Task<List<String>> {

    @Override
    public List<String> run(DeviceContext context) {
      HashKernel kernel = context.loaded(pack).kernel(role);
      return KernelOutput.of(kernel, datasetMib).hashes(header, firstNonce, count);
    }
  }

  /** Runs one launch that starts with those nonces, dumps its buffers, and describes the launch. */
  public record DumpBuffers(
      PackHandle pack,
      Role role,
      int datasetMib,
      String header,
      long firstNonce,
      int count,
      URI folder)
      implements Task<String> {
    private static final int MOST_NONCES = 1 << 16;

    @Override
    public String run(DeviceContext context) {
      HashKernel kernel = context.loaded(pack).kernel(role);
      long start = firstNonce & -kernel.warp();
      int wanted = kernel.wholeGroups((int) (firstNonce - start) + Math.min(count, MOST_NONCES));
      Job job =
          kernel.jobAround(header, start, 0, Math.min(wanted, kernel.batches.allowed(wanted)));
      ResultLayout result = kernel.loaded.recipe.result();
      job = job.withTarget(KernelOutput.of(kernel, datasetMib).easyTarget(job.count()));
      context
          .device()
          .poisonedOutput(
              result instanceof ResultLayout.Digest digest
                  ? (long) job.count() * digest.stride()
                  : Integer.BYTES);
      Job launch = new BufferDump(kernel, Path.of(folder), firstNonce).run(datasetMib, job);
      String target =
          result.writesHashes()
              ? ""
              : String.format(
                  ", with the target 0x%0" + 2 * result.hashBytes() + "x", launch.target());
      return "a launch of "
          + launch.count()
          + " nonces from "
          + Text.hex(launch.firstNonce())
          + target;
    }
  }

  /**
   * Looks for the cause of a custom kernel's failed gate, and reports its sentences as it finds
   * them. It launches the kernel in ways that may crash it, so the child may be lost.
   */
  public record Diagnose(PackHandle pack, Role role) implements Task<Findings> {
    @Override
    public Findings run(DeviceContext context) {
      return new Diagnosis(context.loaded(pack).kernel(role)).run(context::report);
    }
  }

  /**
   * What {@link Diagnose} has found, as whole sentences.
   *
   * @param symptoms what the kernel's output shows
   * @param correction the change to the manifest with which the vectors pass, if one was found
   * @param tried how many changes were tried
   * @param untried how many more the search had no time for
   */
  public record Findings(
      List<String> symptoms, @Nullable String correction, int tried, int untried) {}
}
