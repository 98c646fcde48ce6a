package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.CompileErrors;
import gpubench.device.CudaCard;
import gpubench.device.CudaVersion;
import gpubench.device.Source;
import gpubench.system.Folders;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The toolkit's offline compiler. */
record Nvcc(Path program) implements CudaCompiler {
  private static final Pattern RELEASE = Pattern.compile("release (\\d{1,3})\\.(\\d{1,2})");
  private static final Pattern ARCHITECTURE = Pattern.compile("sm_(\\d{2,3})");

  // The parent logs what this process prints, so a compile that hangs has a log too.
  private static final Consumer<String> ECHO = System.out::println;

  @Override
  public String name() {
    return "nvcc";
  }

  @Override
  public CudaVersion version() {
    Matcher release = RELEASE.matcher(ask("--version"));
    if (!release.find()) {
      throw new UnavailableException(program + " does not tell its version");
    }
    return CudaVersion.of(Integer.parseInt(release.group(1)), Integer.parseInt(release.group(2)));
  }

  @Override
  public String path() {
    return program.toString();
  }

  @Override
  public List<Integer> architectures() {
    return ARCHITECTURE
        .matcher(ask("--list-gpu-code"))
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .toList();
  }

  @Override
  public Output compileWithLog(Source source, String target) {
    Function<String, BenchException> failure = log -> CompileErrors.of(name(), source.title(), log);
    return source.withFilesOnDisk(onDisk -> compile(onDisk, flags(source, target), failure));
  }

  @Override
  public List<String> flags(Source source, String target) {
    List<String> flags =
        new ArrayList<>(List.of(CudaCard.isPtx(target) ? "-ptx" : "-cubin", "-arch=" + target));
    flags.addAll(source.options());
    return flags;
  }

  /** Compiles an empty file as a test. nvcc needs a host compiler, which a pod may lack. */
  Nvcc working() {
    List<Integer> known = architectures();
    if (known.isEmpty()) {
      throw broken("it lists no architecture");
    }
    List<String> flags = flags(Source.of("nothing", ""), "compute_" + known.getFirst());
    compile(new Source.OnDisk("", List.of()), flags, this::broken);
    return this;
  }

  private Output compile(
      Source.OnDisk source, List<String> flags, Function<String, BenchException> failure) {
    boolean ptx = flags.contains("-ptx");
    Path folder = Folders.temporary();
    try {
      Path input = Files.writeString(folder.resolve("kernel.cu"), source.text());
      Path output = folder.resolve(ptx ? "kernel.ptx" : "kernel.cubin");
      List<String> command = new ArrayList<>(List.of(path()));
      command.addAll(flags);
      source.includeFolders().forEach(included -> command.add("-I" + included));
      command.addAll(List.of("-o", output.toString(), input.toString()));
      String log = run(command, ECHO, failure);
      byte[] code = Files.readAllBytes(output);
      return new Output(ptx ? Arrays.copyOf(code, code.length + 1) : code, log);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot use nvcc's files in " + folder, e, "Set TMPDIR to a folder with room.");
    } finally {
      Folders.discard(folder);
    }
  }

  private String ask(String option) {
    return run(List.of(path(), option), _ -> {}, this::broken);
  }

  private BenchException broken(String log) {
    return new UnavailableException(program + " does not work (" + Text.oneLine(log.strip()) + ")");
  }

  private String run(
      List<String> command, Consumer<String> eachLine, Function<String, BenchException> failure) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      StringBuilder output = new StringBuilder();
      BufferedReader reader = process.inputReader(UTF_8);
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        eachLine.accept(line);
        output.append(line).append('\n');
      }
      if (process.onExit().join().exitValue() != 0) {
        throw failure.apply(output.toString());
      }
      return output.toString();
    } catch (IOException e) {
      throw new UnavailableException("cannot run " + program, e, "Repair the CUDA toolkit.");
    }
  }
}
