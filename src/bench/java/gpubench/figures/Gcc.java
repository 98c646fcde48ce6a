package gpubench.figures;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Builds the C programs that gpubench is compared with. */
final class Gcc {
  private Gcc() {}

  static void build(Path program, Path source, String... libraries) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("gcc", "-O2", "-o", program.toString(), source.toString()).inheritIO();
    builder.command().addAll(List.of(libraries));
    // A container's driver lies where only the loader looks.
    builder
        .environment()
        .merge(
            "LIBRARY_PATH",
            System.getenv().getOrDefault("LD_LIBRARY_PATH", ""),
            (theirs, ours) -> theirs + ":" + ours);
    if (builder.start().onExit().join().exitValue() != 0) {
      throw new IOException("gcc could not build " + source);
    }
  }
}
