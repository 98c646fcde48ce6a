package gpubench.child.gate;

import static java.util.Objects.requireNonNull;

import gpubench.child.cuda.CudaCompiler;
import gpubench.child.cuda.CudaLane;
import gpubench.child.kernel.Signatures;
import gpubench.child.kernel.Watchdog;
import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.child.task.GateTasks.KernelReport;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.KernelResources;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The check behind {@code pack check}. It compiles a pack's programs with whatever compilers there
 * are, compares their parameters with the manifest, and runs nothing.
 *
 * @param keep the folder for the sources and the compiled code, or null to keep nothing
 */
public record KernelCheck(
    Pack pack,
    @Nullable String cudaArchitecture,
    @Nullable Path keep,
    Progress progress,
    Supervisor supervisor) {
  private static final int USUAL_ARCHITECTURE = 90;
  private static final String KEPT_FILES = "files";
  private static final Pattern COMMENT = Pattern.compile("//[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
  private static final Pattern PLAIN_PARAMETER =
      Pattern.compile("[\\w\\s*&:]+[\\s*&]\\w+\\s*(\\[\\w*\\])?");
  private static final Pattern SYSTEM_INCLUDE =
      Pattern.compile("(?m)^[ \\t]*#[ \\t]*include[ \\t]*<([^>\\n]+)>");

  /** A source's cubin, and what it declares. */
  private record Compiled(CudaCompiler.Output cubin, Declarations declared) {}

  /** Compiles with the compiler that a run would take: NVRTC, unless it is missing or ruled out. */
  public KernelReport onCuda(CudaLane lane) {
    Shape shape = pack.shapeFor(List.of(Feature.CUDA), null);
    Map<Source, List<Invocation>> sources = sources(shape);
    keepSources(sources, ".cu");
    boolean isAUsers = !pack.guarantees(Recipe.Guarantee.KNOWN_ARGUMENTS);
    Optional<CudaCompiler> nvrtc = lane.firstNvrtc();
    Optional<CudaCompiler> nvcc = isAUsers || nvrtc.isEmpty() ? lane.firstNvcc() : Optional.empty();
    List<String> warnings =
        new ArrayList<>(isAUsers ? compilerWarnings(sources.keySet(), nvrtc, nvcc) : List.of());
    Map<Source, CudaCompiler> compilers = new LinkedHashMap<>();
    for (Source source : sources.keySet()) {
      Optional<CudaCompiler> compiler = source.needsNvcc() ? nvcc : nvrtc.or(() -> nvcc);
      if (compiler.isEmpty()) {
        String missing = source.needsNvcc() ? "no usable nvcc" : "neither NVRTC nor nvcc";
        return new KernelReport(byReading(shape, "there is " + missing), Map.of(), warnings);
      }
      compilers.put(source, compiler.get());
    }
    Map<String, KernelResources> resources = new LinkedHashMap<>();
    // nvcc takes about a second for each compile, so all the compiles run side by side.
    try (ExecutorService threads =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
      Map<Source, CompletableFuture<Compiled>> started = new HashMap<>();
      compilers.forEach(
          (source, compiler) -> started.put(source, compile(source, compiler, threads)));
      for (Source source : sources.keySet()) {
        List<Invocation> kernels = requireNonNull(sources.get(source));
        CudaCompiler compiler = requireNonNull(compilers.get(source));
        awaitCompileOf(source);
        Compiled compiled = requireNonNull(started.get(source)).join();
        Map<String, String> names = Signatures.match(source, compiled.declared, kernels, shape);
        for (Invocation kernel : kernels) {
          compiled
              .cubin
              .resources(requireNonNull(names.get(kernel.entry())))
              .ifPresent(needs -> resources.put(nameOf(source, kernel), needs));
        }
        keepCode(source, kernels, compiler, compiled.cubin, lane);
        if (warnings.isEmpty() && nvcc.isPresent() && !nvcc.get().equals(compiler)) {
          refusalBy(nvcc.get(), source).ifPresent(warnings::add);
        }
      }
    } catch (CompletionException e) {
      throw BenchException.from(e);
    }
    Stream<String> titles =
        compilers.values().stream().map(each -> each.title() + " for " + architecture(each));
    return new KernelReport(
        compiles(shape, titles.distinct().collect(Collectors.joining(" and "))),
        resources,
        warnings);
  }

  /** Returns what each stage of the hash needs, or nothing if no compiler can take its source. */
  public List<KernelResources> resourcesOfTheHash(CudaLane lane, Shape shape) {
    List<KernelResources> stages = new ArrayList<>();
    for (var each : pack.sources(Role.HONEST, shape, pack.sizeMib()).entrySet()) {
      Source source = each.getKey();
      Optional<CudaCompiler> compiler =
          source.needsNvcc() ? lane.firstNvcc() : lane.firstNvrtc().or(lane::firstNvcc);
      if (compiler.isEmpty()) {
        return List.of();
      }
      awaitCompileOf(source);
      CudaCompiler.Output cubin =
          compiler
              .get()
              .compileWithLog(
                  source.withOption(CudaCompiler.VERBOSE), architecture(compiler.get()));
      each.getValue()
          .forEach(kernel -> cubin.resources(kernel.plainEntry()).ifPresent(stages::add));
    }
    return stages;
  }

  /** Says which compiler the card's host must have, or which of the two could not be tried here. */
  private List<String> compilerWarnings(
      Set<Source> sources, Optional<CudaCompiler> nvrtc, Optional<CudaCompiler> nvcc) {
    if (sources.stream().anyMatch(Source::needsNvcc)) {
      return List.of(
          "this pack needs nvcc and g++ on the card's host, since it asks for them. NVRTC alone,"
              + " which is all that a PyTorch image has, will not do.");
    }
    if (nvrtc.isPresent()) {
      return nvcc.isPresent()
          ? List.of()
          : List.of(
              "nvcc is not installed here, so it was not tried. A card's host uses it only if it"
                  + " has no NVRTC.");
    }
    String untried =
        "NVRTC is not installed here, so it was not tried, but a card's host uses it in preference"
            + " to nvcc.";
    String headers = String.join(", ", systemHeadersOf(sources));
    return List.of(
        headers.isEmpty()
            ? untried + " Install conda-forge's cuda-nvrtc to check the pack with it."
            : untried
                + " NVRTC has no host headers, and the source names "
                + headers
                + ". Unless those are left out under __CUDACC_RTC__, give the cuda lane"
                + " \"compiler\": \"nvcc\".");
  }

  private static Set<String> systemHeadersOf(Set<Source> sources) {
    Set<String> headers = new TreeSet<>();
    for (Source source : sources) {
      String text = COMMENT.matcher(String.join("\n", source.files().values())).replaceAll(" ");
      SYSTEM_INCLUDE
          .matcher(text)
          .results()
          .map(include -> include.group(1))
          .filter(
              name ->
                  source.files().keySet().stream()
                      .noneMatch(file -> ("/" + file).endsWith("/" + name)))
          .forEach(headers::add);
    }
    return headers;
  }

  /** Returns a warning if nvcc refuses a source that NVRTC has compiled. */
  private Optional<String> refusalBy(CudaCompiler nvcc, Source source) {
    try {
      nvcc.inspect(source, architecture(nvcc));
      return Optional.empty();
    } catch (CompileException e) {
      String error =
          e.getMessage()
              .lines()
              .skip(1)
              .filter(line -> line.matches(".*(error|fatal).*"))
              .findFirst()
              .orElse(e.firstLine());
      return Optional.of(
          "this pack needs NVRTC on the card's host, since "
              + nvcc.title()
              + " refuses "
              + source.title()
              + ": "
              + Text.oneLine(error));
    }
  }

  /** Also compiles to a cubin, since the assembler has limits of its own, as on shared memory. */
  private CompletableFuture<Compiled> compile(
      Source source, CudaCompiler compiler, Executor threads) {
    String target = architecture(compiler);
    Source verbose = source.withOption(CudaCompiler.VERBOSE);
    return CompletableFuture.supplyAsync(() -> compiler.compileWithLog(verbose, target), threads)
        .thenCombine(
            CompletableFuture.supplyAsync(() -> compiler.inspect(source, target), threads),
            Compiled::new);
  }

  /** Names a kernel by its program and its entry point, as in "inline search". */
  private static String nameOf(Source source, Invocation kernel) {
    return source.title().split(" ", -1)[1] + " " + kernel.entry();
  }

  private void keepSources(Map<Source, List<Invocation>> sources, String suffix) {
    sources.forEach(
        (source, kernels) ->
            keep(
                source,
                kernels,
                suffix,
                file -> {
                  String options =
                      source.options().isEmpty()
                          ? ""
                          : "// Compiled with: " + String.join(" ", source.options()) + "\n";
                  Files.writeString(
                      file,
                      options + source.writeFiles(file.resolveSibling(KEPT_FILES), KEPT_FILES));
                }));
  }

  private void keepCode(
      Source source,
      List<Invocation> kernels,
      CudaCompiler compiler,
      CudaCompiler.Output cubin,
      CudaLane lane) {
    keep(
        source,
        kernels,
        ".ptx",
        file -> {
          byte[] ptx = compiler.compile(source, architecture(compiler).replace("sm_", "compute_"));
          Files.write(file, Arrays.copyOf(ptx, ptx.length - 1));
        });
    keep(
        source,
        kernels,
        ".cubin",
        file -> {
          Files.write(file, cubin.image());
          lane.disassembly(file)
              .ifPresent(
                  text -> keep(source, kernels, ".sass", sass -> Files.writeString(sass, text)));
        });
  }

  /**
   * Writes one file of a source, if files are kept. It is named after the source's first kernel.
   */
  private void keep(
      Source source, List<Invocation> kernels, String suffix, IOConsumer<Path> write) {
    if (keep == null) {
      return;
    }
    // Stages may have one entry point and different macros, so a name has the stage's number too.
    Matcher number = Pattern.compile("\\[(\\d+)\\]$").matcher(kernels.getFirst().origin());
    String name =
        nameOf(source, kernels.getFirst())
            .replaceFirst(" ", number.find() ? " " + number.group(1) + " " : " ");
    try {
      write.accept(Files.createDirectories(keep).resolve(name.replaceAll("\\W+", "-") + suffix));
    } catch (IOException e) {
      throw new BadInputException("cannot write to " + keep, e, "Give --keep another folder.");
    }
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

  public KernelReport onOpenCl(Lane lane) {
    for (DeviceInfo info : lane.list().devices()) {
      if (pack.shapes().stream().anyMatch(shape -> info.features().contains(shape.requires()))) {
        try (Device device = lane.open(info)) {
          Shape shape = pack.shapeFor(device.info().features(), null);
          keepSources(sources(shape), ".cl");
          for (Map.Entry<Source, List<Invocation>> each : sources(shape).entrySet()) {
            awaitCompileOf(each.getKey());
            Signatures.match(each.getKey(), device.inspect(each.getKey()), each.getValue(), shape);
          }
          return new KernelReport(
              compiles(shape, "the driver of " + device.info().title()), Map.of(), List.of());
        }
      }
    }
    Shape shape = pack.shapeFor(List.copyOf(EnumSet.complementOf(EnumSet.of(Feature.CUDA))), null);
    keepSources(sources(shape), ".cl");
    return new KernelReport(
        byReading(shape, "no OpenCL driver offers a device for it"), Map.of(), List.of());
  }

  private void awaitCompileOf(Source source) {
    supervisor.expect(Awaited.COMPILER, Watchdog.COMPILE_SECONDS);
    progress.working(Progress.Activity.of("compiling " + source.title()));
  }

  private static String compiles(Shape shape, String compiler) {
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
