package gpubench.bench;

import gpubench.binding.Binding;
import gpubench.compiler.Recompiler;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.recipe.Role;
import gpubench.result.Ceiling;
import gpubench.result.CompileTiming;
import gpubench.result.Compiler;
import gpubench.result.GateResult;
import gpubench.result.InlineResult;
import gpubench.result.Rate;
import gpubench.result.Tuning;
import gpubench.result.Usage;
import gpubench.timing.RunLength;
import gpubench.worker.Worker;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that needs native code, one call for each step. Arguments and results are plain data,
 * so that the calls can cross into a child process.
 */
public interface Bench extends AutoCloseable {
  Survey survey();

  /** The devices that the choice stands for. It opens none. */
  List<DeviceInfo> choose(DeviceChoice choice);

  /** Opens the device that the calls which take none of their own then use. */
  void open(DeviceInfo device);

  /**
   * Compiles and loads one of a pack's programs unless it is in use already, and says how many
   * milliseconds that took. The fill program has no variants, and a custom pack may do without it.
   */
  double build(Pack pack, Role role, Variant variant);

  /** The fill program and one kernel. */
  default void buildWithFill(Pack pack, Role role, Variant variant) {
    build(pack, Role.FILL, Variant.DEFAULT);
    build(pack, role, variant);
  }

  /** Builds the honest kernel and what it reads, and gates it. */
  default GateResult gateAfresh(Pack pack, Variant variant) {
    startReference(pack);
    buildWithFill(pack, Role.HONEST, variant);
    return gate(pack, Role.HONEST);
  }

  /** About the largest dataset that would fit beside the pack's cache. Ask before any is built. */
  int roomMib(Pack pack);

  /** Starts on the CPU reference, which a gate will need, and returns at once. */
  void startReference(Pack pack);

  /** Builds a dataset of at least this size now, so that a lack of memory shows early. */
  void reserve(Pack pack, int datasetMib);

  /** Checks a kernel against the vectors. Only one that has passed can be timed. */
  GateResult gate(Pack pack, Role role);

  /**
   * Compiles and gates another program over the dataset of a pack that has been gated, in that
   * pack's variant, and keeps nothing.
   */
  GateResult gateProgram(Pack gated, Pack program);

  /** Searches from a kernel that has passed the gate, and leaves the fastest variant in use. */
  Tuning tune(Pack pack, Role role, int datasetMib, double seconds);

  /** {@code soFar} gets a spot-checked rate every few seconds. */
  Rate timeLength(String step, Pack pack, int datasetMib, RunLength length, Consumer<Rate> soFar);

  Rate timeBatches(String step, Pack pack, int datasetMib, int batches);

  /**
   * As {@link #timeBatches} with no memory check, for many short turns that one such call then
   * follows.
   */
  Rate timeTurn(Pack pack, int datasetMib, int batches);

  /** Times the inline and the honest kernel in turns. */
  InlineResult timeInline(Pack pack, int datasetMib, int batches);

  /** Probes the memory at the size of a rate that was just measured. */
  Ceiling ceiling(Pack pack, Rate rate, int launches, boolean withStreaming);

  /**
   * The host's time for each of many launches that do nothing, each waited for. The pack must be of
   * a built-in family.
   */
  double emptyLaunchMicros(Pack pack, int launches);

  /** What has been compiled and allocated so far. */
  Usage usage();

  /** The hashes of whole warps from {@code firstNonce} on, with no gate. */
  List<String> hash(
      Pack pack, Role role, int datasetMib, String header, long firstNonce, int count);

  /**
   * Compiles the pack's kernels for a lane where there is a compiler, and says what was checked.
   * Needs no {@link #open}.
   */
  String checkKernels(Pack pack, Lane.Name lane);

  /** Times cold compiles for a card that either lane listed. Needs no {@link #open}. */
  CompileTiming timeCompiler(Compiler compiler, Pack pack, DeviceInfo card, int samples);

  /** Needs an open device. */
  Worker worker();

  Recompiler recompiler();

  @Override
  void close();

  /** How to run. A null architecture is the card's own, and a null shape the first that suits. */
  record Target(Binding.Name binding, @Nullable String cudaArchitecture, @Nullable String shape) {}

  /** What this machine offers. {@code problems} says why a lane has no device. */
  record Survey(
      List<DeviceInfo> devices,
      Map<String, String> problems,
      List<Lane.Tool> tools,
      @Nullable String gpuHardware) {}
}
