package gpubench.child.cuda;

import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Installations;
import gpubench.system.error.UnavailableException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Chooses a compiler whose output suits both the driver and the card. With {@code exact}, the
 * architecture is the user's own choice, and no other will do.
 */
record ToolchainChoice(
    CompilerSearch search, CudaVersion driver, String architecture, boolean exact) {
  // CUDA 13 renamed this embedded part, so its number is no safe floor for later cards.
  private static final int RENAMED_ARCHITECTURE = 101;

  /** NVRTC if there is one, and otherwise nvcc. */
  Toolchain best() {
    try {
      return nvrtc();
    } catch (UnavailableException noNvrtc) {
      Set<String> problems = new LinkedHashSet<>();
      return among(search.nvcc(problems::add), problems)
          .map(
              nvcc ->
                  nvcc.withNote(
                      nvcc.compiler().title()
                          + " compiles the kernels, since there is "
                          + noNvrtc.getMessage()))
          .orElseThrow(
              () -> new UnavailableException(noNvcc(problems) + ", and " + noNvrtc.getMessage()));
    }
  }

  /** Finds nvcc, for a source that NVRTC cannot take. */
  Toolchain nvcc() {
    Set<String> problems = new LinkedHashSet<>();
    return among(search.nvcc(problems::add), problems)
        .orElseThrow(
            () ->
                new UnavailableException(
                    "the pack asks for nvcc, but there is %s. Install g++ and the toolkit of CUDA"
                        + " %s.",
                    noNvcc(problems), driver.major()));
  }

  Toolchain nvrtc() {
    Set<String> problems = new LinkedHashSet<>();
    Toolchain found =
        among(search.nvrtc(problems::add), problems)
            .orElseThrow(() -> new UnavailableException(noNvrtc(problems) + ". " + nvrtcFix()));
    if (search.isNamed() && !problems.isEmpty()) {
      found =
          found.withNote(
              String.format(
                  "%s takes the place of %s: %s.",
                  found.compiler().path(),
                  Installations.NVRTC_VARIABLE,
                  String.join("; ", problems)));
    }
    String binding = search.binding().name();
    String used = found.compiler().binding().orElse(binding);
    return used.equals(binding)
        ? found
        : found.withNote(
            String.format(
                "the %s binding cannot call %s, so the compiles alone go through %s.",
                binding, found.compiler().title(), used));
  }

  static String noNvrtc(Collection<String> problems) {
    return "no usable NVRTC ("
        + joined(problems, "none is on the loader's path, or in a toolkit, conda or pip folder")
        + ")";
  }

  static String noNvcc(Collection<String> problems) {
    return "no usable nvcc ("
        + joined(problems, "none is on PATH, or in a toolkit or conda folder")
        + ")";
  }

  /** The first that makes a cubin, or else the first that makes PTX which the driver takes. */
  private Optional<Toolchain> among(Stream<CudaCompiler> compilers, Set<String> problems) {
    Optional<Toolchain> byJit = Optional.empty();
    for (Iterator<CudaCompiler> found = compilers.iterator(); found.hasNext(); ) {
      Optional<Toolchain> offer = offer(found.next(), problems);
      if (offer.filter(toolchain -> !toolchain.makesPtx()).isPresent()) {
        return offer;
      }
      byJit = byJit.or(() -> offer);
    }
    return byJit;
  }

  private Optional<Toolchain> offer(CudaCompiler compiler, Set<String> problems) {
    CudaVersion version = compiler.version();
    List<Integer> known = compiler.architectures();
    int card = CudaCard.number(architecture);
    String which = compiler.path() + " is version " + version;
    String tooNew = " too new for a driver of CUDA " + driver;
    Optional<Integer> older =
        known.stream()
            .filter(each -> each < card && each != RENAMED_ARCHITECTURE && !exact)
            .max(Comparator.naturalOrder());
    if (version.major() > driver.major()) {
      problems.add(which + "," + tooNew);
    } else if (known.contains(card)) {
      return Optional.of(new Toolchain(compiler, architecture, List.of()));
    } else if (older.isEmpty()) {
      problems.add(which + " and cannot compile for " + architecture);
    } else if (version.isNewerThan(driver)) {
      problems.add(which + ", has no cubin for " + architecture + ", and its PTX is" + tooNew);
    } else {
      String target = "compute_" + older.get();
      return Optional.of(
          new Toolchain(
              compiler,
              target,
              List.of(
                  String.format(
                      "%s does not know %s, so it makes PTX for %s, which the driver's JIT"
                          + " compiles.",
                      compiler.title(), architecture, target))));
    }
    return Optional.empty();
  }

  // NVRTC 13 has dropped the cards before sm_75.
  private String nvrtcFix() {
    int major = CudaCard.number(architecture) < 75 ? Math.min(driver.major(), 12) : driver.major();
    return String.format(
        "Install one with 'pip install %s' or conda-forge's cuda-nvrtc=%s, or set %s to a"
            + " libnvrtc.so file.",
        major > 12 ? "nvidia-cuda-nvrtc==" + major + ".*" : "nvidia-cuda-nvrtc-cu" + major,
        major,
        Installations.NVRTC_VARIABLE);
  }

  private static String joined(Collection<String> problems, String ifNone) {
    return problems.isEmpty() ? ifNone : String.join("; ", problems);
  }
}
