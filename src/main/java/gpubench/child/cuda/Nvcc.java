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
import java.util.stream.Stream;

/** The toolkit's offline compiler. */
record Nvcc(String path, CudaVersion version, List<Integer> architectures) implements CudaCompiler {
  private static final Pattern RELEASE = Pattern.compile("release (\\d{1,3})\\.(\\d{1,2})");
  private static final Pattern ARCHITECTURE = Pattern.compile("sm_(\\d{2,3})");

  /** Tries the program on an empty file, since nvcc needs a host compiler, which a pod may lack. */
  static Nvcc working(String path) {
    Function<String, BenchException> broken =
        log -> new UnavailableException("%s does not work (%s)", path, Text.oneLine(log.strip()));
    Matcher listed = ARCHITECTURE.matcher(run(List.of(path, "--list-gpu-code"), _ -> {}, broken));
    List<Integer> known = listed.results().map(match -> Integer.valueOf(match.group(1))).toList();
    if (known.isEmpty()) {
      throw broken.apply("it lists no architecture");
    }
    List<String> flags = List.of("-ptx", "-arch=compute_" + known.getFirst());
    compile(path, new Source.OnDisk("", List.of()), flags, System.out::println, broken);
    Matcher release = RELEASE.matcher(run(List.of(path, "--version"), _ -> {}, broken));
    if (!release.find()) {
      throw new UnavailableException(path + " does not tell its version");
    }
    int major = Integer.parseInt(release.group(1));
    return new Nvcc(path, CudaVersion.of(major, Integer.parseInt(release.group(2))), known);
  }

  @Override
  public String name() {
    return "nvcc";
  }

  @Override
  public Output compileWithLog(Source source, String target) {
    Function<String, BenchException> failure = log -> CompileErrors.of(name(), source.title(), log);
    // The parent logs what this process prints, so a compile that hangs has a log too.
    Consumer<String> echo = source.withholdsItsLog() ? _ -> {} : System.out::println;
    return source.withFilesOnDisk(
        onDisk -> compile(path, onDisk, flags(source, target), echo, failure));
  }

  @Override
  public List<String> flags(Source source, String target) {
    Stream<String> own = Stream.of(CudaCard.isPtx(target) ? "-ptx" : "-cubin", "-arch=" + target);
    return Stream.concat(own, source.options().stream()).toList();
  }

  private static Output compile(
      String path,
      Source.OnDisk source,
      List<String> flags,
      Consumer<String> echo,
      Function<String, BenchException> failure) {
    boolean ptx = flags.contains("-ptx");
    Path folder = Folders.temporary();
    try {
      Path input = Files.writeString(folder.resolve("kernel.cu"), source.text());
      Path output = folder.resolve(ptx ? "kernel.ptx" : "kernel.cubin");
      List<String> command = new ArrayList<>(List.of(path));
      command.addAll(flags);
      source.includeFolders().forEach(included -> command.add("-I" + included));
      command.addAll(List.of("-o", output.toString(), input.toString()));
      String log = run(command, echo, failure);
      byte[] code = Files.readAllBytes(output);
      return new Output(ptx ? Arrays.copyOf(code, code.length + 1) : code, log);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot use nvcc's files in " + folder, e, "Set TMPDIR to a folder with room.");
    } finally {
      Folders.discard(folder);
    }
  }

  /** Runs another program of the toolkit, and returns what it printed. */
  static String outputOf(Path program, String... arguments) {
    return run(
        Stream.concat(Stream.of(program.toString()), Stream.of(arguments)).toList(),
        _ -> {},
        log -> new UnavailableException("%s failed (%s)", program, Text.oneLine(log.strip())));
  }

  private static String run(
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
      throw new UnavailableException(
          "cannot run " + command.getFirst(), e, "Repair the CUDA toolkit.");
    }
  }
}
