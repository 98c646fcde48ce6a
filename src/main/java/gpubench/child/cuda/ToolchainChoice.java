package gpubench.child.cuda;

import static gpubench.device.Installations.NVRTC_VARIABLE;

import gpubench.device.CompilerName;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.DeviceInfo;
import gpubench.system.error.UnavailableException;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a compiler whose output suits both the driver and the card. NVRTC is preferred to nvcc,
 * and a cubin to PTX, which the driver would have to compile further.
 *
 * @param architecture the card's, or the one that the user gave with --cuda-arch
 * @param exact whether it is the user's, so that PTX for an older architecture will not do
 */
record ToolchainChoice(
    CompilerSearch search, CudaVersion driver, String architecture, boolean exact) {
  // CUDA 13 renamed this embedded part, so its number is no safe floor for later cards.
  private static final int RENAMED_ARCHITECTURE = 101;

  /** A compiler and what it is to compile for. {@code notes} explain any fallback. */
  record Toolchain(CudaCompiler compiler, String target, List<String> notes) {

    Toolchain withNote(String note) {
      List<String> all = Stream.concat(notes.stream(), Stream.of(note)).toList();
      return new Toolchain(compiler, target, all);
    }

    DeviceInfo.CompilerInfo facts() {
      return new DeviceInfo.CompilerInfo(
          compiler.name().toLowerCase(Locale.ROOT),
          compiler.version().toString(),
          compiler.path(),
          compiler.binding(),
          target,
          CudaCard.isPtx(target) ? "ptx" : "cubin");
    }
  }

  /** Returns that compiler or, if none is named, the best. */
  Toolchain named(@Nullable CompilerName compiler) {
    return switch (compiler) {
      case NVRTC -> nvrtc();
      case NVCC -> nvcc("--vary compiler");
      case null, default -> best();
    };
  }

  Toolchain best() {
    try {
      return nvrtc();
    } catch (UnavailableException noNvrtc) {
      Set<String> problems = new LinkedHashSet<>();
      Toolchain nvcc = among(search.nvcc(problems::add), problems);
      if (nvcc == null) {
        throw new UnavailableException(noNvcc(problems) + ", and " + noNvrtc.getMessage());
      }
      String since = " compiles the kernels, since there is " + noNvrtc.getMessage();
      return nvcc.withNote(nvcc.compiler().title() + since);
    }
  }

  /** Finds nvcc. {@code whoAsks} is the pack or the option that wants it in place of NVRTC. */
  Toolchain nvcc(String whoAsks) {
    Set<String> problems = new LinkedHashSet<>();
    Toolchain found = among(search.nvcc(problems::add), problems);
    if (found == null) {
      throw new UnavailableException(
          "%s asks for nvcc, but there is %s. Install g++ and the toolkit of CUDA %s.",
          whoAsks, noNvcc(problems), driver.major());
    }
    return found;
  }

  Toolchain nvrtc() {
    Set<String> problems = new LinkedHashSet<>();
    Toolchain found = among(search.nvrtc(problems::add), problems);
    if (found == null) {
      throw new UnavailableException(noNvrtc(problems) + ". " + nvrtcFix());
    }
    CudaCompiler nvrtc = found.compiler();
    if (search.isNamed() && !problems.isEmpty()) {
      String why = String.join("; ", problems);
      found =
          found.withNote(nvrtc.path() + " takes the place of " + NVRTC_VARIABLE + ": " + why + ".");
    }
    String binding = search.binding().name();
    if (binding.equals(nvrtc.binding())) {
      return found;
    }
    String note = "the " + binding + " binding cannot call " + nvrtc.title();
    return found.withNote(note + ", so the compiles alone go through " + nvrtc.binding() + ".");
  }

  static String noNvrtc(Collection<String> problems) {
    String none = "none is on the loader's path, or in a toolkit, conda or pip folder";
    return "no usable NVRTC (" + (problems.isEmpty() ? none : String.join("; ", problems)) + ")";
  }

  static String noNvcc(Collection<String> problems) {
    String none = "none is on PATH, or in a toolkit or conda folder";
    return "no usable nvcc (" + (problems.isEmpty() ? none : String.join("; ", problems)) + ")";
  }

  /** Returns the first compiler that makes a cubin, or else the first that makes usable PTX. */
  private @Nullable Toolchain among(Stream<CudaCompiler> compilers, Set<String> problems) {
    Toolchain firstWithPtx = null;
    for (Iterator<CudaCompiler> found = compilers.iterator(); found.hasNext(); ) {
      Toolchain offer = offer(found.next(), problems);
      if (offer != null && !CudaCard.isPtx(offer.target())) {
        return offer;
      }
      firstWithPtx = firstWithPtx == null ? offer : firstWithPtx;
    }
    return firstWithPtx;
  }

  /** Returns how the compiler can serve the card, or else adds to the problems why it cannot. */
  private @Nullable Toolchain offer(CudaCompiler compiler, Set<String> problems) {
    CudaVersion version = compiler.version();
    List<Integer> known = compiler.architectures();
    int card = CudaCard.number(architecture);
    String which = compiler.path() + " is version " + version;
    String tooNew = " too new for a driver of CUDA " + driver;
    List<Integer> older =
        known.stream().filter(each -> each < card && each != RENAMED_ARCHITECTURE).toList();
    if (version.major() > driver.major()) {
      problems.add(which + "," + tooNew);
    } else if (known.contains(card)) {
      return new Toolchain(compiler, architecture, List.of());
    } else if (exact || older.isEmpty()) {
      problems.add(which + " and cannot compile for " + architecture);
    } else if (version.isNewerThan(driver)) {
      problems.add(which + ", has no cubin for " + architecture + ", and its PTX is" + tooNew);
    } else {
      String target = "compute_" + Collections.max(older);
      String note =
          String.format(
              "%s does not know %s, so it makes PTX for %s, which the driver's JIT compiles.",
              compiler.title(), architecture, target);
      return new Toolchain(compiler, target, List.of(note));
    }
    return null;
  }

  private String nvrtcFix() {
    // NVRTC 13 has dropped the cards before sm_75.
    int major = CudaCard.number(architecture) < 75 ? Math.min(driver.major(), 12) : driver.major();
    String pip = major > 12 ? "nvidia-cuda-nvrtc==" + major + ".*" : "nvidia-cuda-nvrtc-cu" + major;
    return String.format(
        "Install one with 'pip install %s' or conda-forge's cuda-nvrtc=%s, or set %s to a"
            + " libnvrtc.so file.",
        pip, major, NVRTC_VARIABLE);
  }
}
