package gpubench.child.gate;

import static java.util.Objects.requireNonNull;

import gpubench.child.cuda.CudaCompiler;
import gpubench.child.cuda.CudaLane;
import gpubench.child.kernel.Signatures;
import gpubench.child.kernel.Watchdog;
import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Invocation;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The check behind {@code pack check}. It compiles a pack's programs with whatever compilers there
 * are, compares their parameters with the manifest, runs nothing, and returns what it checked.
 */
public record KernelCheck(
    Pack pack, @Nullable String cudaArchitecture, Progress progress, Supervisor supervisor) {
  private static final int USUAL_ARCHITECTURE = 90;
  private static final Pattern COMMENT = Pattern.compile("//[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
  private static final Pattern PLAIN_PARAMETER =
      Pattern.compile("[\\w\\s*&:]+[\\s*&]\\w+\\s*(\\[\\w*\\])?");

  public String onCuda(CudaLane lane) {
    Shape shape = pack.shapeFor(List.of(Feature.CUDA), null);
    Map<Source, CudaCompiler> compilers = new LinkedHashMap<>();
    try {
      sources(shape).keySet().forEach(source -> compilers.put(source, lane.anyCompiler(source)));
    } catch (UnavailableException e) {
      return byReading(shape, e.getMessage());
    }
    Set<String> titles = new LinkedHashSet<>();
    compilers.values().forEach(each -> titles.add(each.title() + " for " + architecture(each)));
    // nvcc takes about a second for each compile, so all the compiles run side by side.
    int cores = Runtime.getRuntime().availableProcessors();
    try (ExecutorService threads = Executors.newFixedThreadPool(cores)) {
      Map<Source, CompletableFuture<Declarations>> inspections = new HashMap<>();
      compilers.forEach(
          (source, compiler) -> inspections.put(source, inspect(source, compiler, threads)));
      return compileAll(
          shape,
          String.join(" and ", titles),
          source -> requireNonNull(inspections.get(source)).join());
    } catch (CompletionException e) {
      throw BenchException.from(e);
    }
  }

  /** Also compiles to a cubin, since the assembler has limits of its own, as on shared memory. */
  private CompletableFuture<Declarations> inspect(
      Source source, CudaCompiler compiler, Executor threads) {
    String target = architecture(compiler);
    return CompletableFuture.supplyAsync(() -> compiler.compile(source, target), threads)
        .thenCombine(
            CompletableFuture.supplyAsync(() -> compiler.inspect(source, target), threads),
            (_, declarations) -> declarations);
  }

  private String architecture(CudaCompiler compiler) {
    return Objects.requireNonNullElseGet(
        cudaArchitecture,
        () -> "sm_" + Math.min(USUAL_ARCHITECTURE, Collections.max(compiler.architectures())));
  }

  private Map<Source, List<Invocation>> sources(Shape shape) {
    Map<Source, List<Invocation>> all = new LinkedHashMap<>();
    pack.roles(shape.requires().lane())
        .forEach(role -> all.putAll(pack.sources(role, shape.tunedAs(role), pack.sizeMib())));
    return all;
  }

  public String onOpenCl(Lane lane) {
    for (DeviceInfo info : lane.list().devices()) {
      if (pack.shapes().stream().anyMatch(shape -> info.features().contains(shape.requires()))) {
        try (Device device = lane.open(info)) {
          Shape shape = pack.shapeFor(device.info().features(), null);
          return compileAll(shape, "the driver of " + device.info().title(), device::inspect);
        }
      }
    }
    List<Feature> ofOpenCl = List.copyOf(EnumSet.complementOf(EnumSet.of(Feature.CUDA)));
    return byReading(pack.shapeFor(ofOpenCl, null), "no OpenCL driver offers a device for it");
  }

  private String compileAll(
      Shape shape, String compiler, Function<Source, Declarations> inspector) {
    for (Map.Entry<Source, List<Invocation>> each : sources(shape).entrySet()) {
      supervisor.expect(Awaited.COMPILER, Watchdog.COMPILE_SECONDS);
      progress.working(Progress.Activity.of("compiling " + each.getKey().title()));
      Signatures.match(each.getKey(), inspector.apply(each.getKey()), each.getValue(), shape);
    }
    return String.format(
        "the shape %s compiles with %s, and its kernels take the arguments given",
        shape.name(), compiler);
  }

  /** Without a compiler, this counts the parameters in the text of the source. */
  private String byReading(Shape shape, String why) {
    int counted = 0;
    for (Map.Entry<Source, List<Invocation>> each : sources(shape).entrySet()) {
      String text = each.getKey().text() + String.join("", each.getKey().files().values());
      for (Invocation kernel : each.getValue()) {
        OptionalInt parameters = parameterCount(text, kernel.plainEntry());
        parameters.ifPresent(count -> Signatures.requireCount(kernel, count));
        counted += parameters.isPresent() ? 1 : 0;
      }
    }
    return String.format(
        "not compiled, since %s; argument counts read from the source and found right: %s",
        why, counted);
  }

  /** Counts the parameters, unless the definitions of that name differ or use macros for them. */
  static OptionalInt parameterCount(String source, String entry) {
    Matcher definition =
        Pattern.compile("\\bvoid\\s+" + Pattern.quote(entry) + "\\s*\\(([^;{}]*)\\)\\s*\\{")
            .matcher(COMMENT.matcher(source).replaceAll(" "));
    SortedSet<Integer> counts = new TreeSet<>();
    while (definition.find()) {
      String list = definition.group(1).strip();
      List<String> parameters = list.matches("(void)?") ? List.of() : List.of(list.split(",", -1));
      if (!parameters.stream().map(String::strip).allMatch(PLAIN_PARAMETER.asMatchPredicate())) {
        return OptionalInt.empty();
      }
      counts.add(parameters.size());
    }
    return counts.size() == 1 ? OptionalInt.of(counts.first()) : OptionalInt.empty();
  }
}
