package gpubench.testing;

import gpubench.system.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Java options that halve the start of gpubench's processes, which the tests start hundreds of
 * times.
 */
final class QuickStart {
  static final List<String> OPTIONS = options();

  private QuickStart() {}

  private static List<String> options() {
    try {
      List<String> shared =
          List.of(
              "-XX:SharedArchiveFile=" + archive(),
              "-Xlog:disable",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC");
      return Stream.concat(
              shared.stream(), Stream.of("-Dgpubench.childOptions=" + String.join("\n", shared)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Of the classes that a short gate loads, in either process. */
  private static Path archive() throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "classes-").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.discard(folder)));
    java(
        "-XX:DumpLoadedClassList=" + folder.resolve("parent"),
        "-Dgpubench.childOptions=-XX:DumpLoadedClassList=" + folder.resolve("child"),
        "-jar",
        Cli.JAR,
        "gate",
        "--pack",
        "tiny-mh");
    // Each list numbers its own classes.
    Files.writeString(
        folder.resolve("both"),
        (Files.readString(folder.resolve("parent")) + Files.readString(folder.resolve("child")))
            .replaceAll(" id: \\d+", ""));
    java(
        "-Xshare:dump",
        "-XX:+UseSerialGC",
        "-XX:SharedClassListFile=" + folder.resolve("both"),
        "-XX:SharedArchiveFile=" + folder.resolve("archive"),
        "-cp",
        Cli.JAR);
    return folder.resolve("archive");
  }

  private static void java(String... arguments) throws IOException {
    new ProcessBuilder(Stream.concat(Stream.of(Cli.JAVA), Stream.of(arguments)).toList())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
  }
}
