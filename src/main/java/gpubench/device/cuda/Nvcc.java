package gpubench.device.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.Folders;
import gpubench.device.CompileError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The toolkit's offline compiler, run as {@code nvcc -cubin}. */
record Nvcc(Path program) implements CubinCompiler {
  private static final Pattern RELEASE = Pattern.compile("release (\\d+\\.\\d+)");

  static Nvcc find(Map<String, String> environment) {
    Stream<Path> onPath =
        Pattern.compile(":")
            .splitAsStream(environment.getOrDefault("PATH", ""))
            .filter(entry -> !entry.isEmpty())
            .map(Path::of);
    Stream<Path> inToolkits =
        NvrtcFinder.toolkits(environment).stream().map(toolkit -> toolkit.resolve("bin"));
    return Stream.concat(onPath, inToolkits)
        .map(folder -> folder.resolve("nvcc"))
        .filter(Files::isExecutable)
        .findFirst()
        .map(Nvcc::new)
        .orElseThrow(
            () ->
                Failure.UNAVAILABLE.error(
                    "nvcc is not on PATH or in a CUDA toolkit. Only its own compile column needs"
                        + " it; install the toolkit to fill that."));
  }

  @Override
  public String version() {
    Matcher release = RELEASE.matcher(run("nvcc --version", "--version"));
    return release.find() ? release.group(1) : "unknown";
  }

  @Override
  public byte[] compile(String title, String source, String architecture) {
    Path folder = Folders.temporary();
    try {
      Path input = Files.writeString(folder.resolve("kernel.cu"), source);
      Path output = folder.resolve("kernel.cubin");
      run(title, "-cubin", "-arch=" + architecture, "-o", output.toString(), input.toString());
      return Files.readAllBytes(output);
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.error(
          "cannot use nvcc's files in " + folder, e, "Set TMPDIR to a folder with room.");
    } finally {
      Folders.discard(folder);
    }
  }

  private String run(String title, String... arguments) {
    List<String> command =
        Stream.concat(Stream.of(program.toString()), Stream.of(arguments)).toList();
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw CompileError.of("nvcc", title, output);
      }
      return output;
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.error("cannot run " + program, e, "Repair the CUDA toolkit.");
    }
  }
}
