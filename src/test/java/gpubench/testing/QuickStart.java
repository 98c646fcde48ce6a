package gpubench.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Java options that halve the start of the jar's first process, which the tests start hundreds of
 * times.
 */
final class QuickStart {
  static final List<String> OPTIONS =
      List.of(
          "-XX:SharedArchiveFile=" + archive(),
          "-Xlog:disable",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC");

  private QuickStart() {}

  private static Path archive() {
    Path archive =
        Path.of("target", "classes-" + ProcessHandle.current().pid() + ".jsa").toAbsolutePath();
    archive.toFile().deleteOnExit();
    try {
      new ProcessBuilder(
              Cli.JAVA,
              "-XX:ArchiveClassesAtExit=" + archive,
              "-XX:+UseSerialGC",
              "-jar",
              Cli.JAR,
              "gate",
              "--pack",
              "tiny-mh",
              "--device",
              "999")
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return archive;
  }
}
