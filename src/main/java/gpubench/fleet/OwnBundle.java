package gpubench.fleet;

import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.error.UnavailableException;
import gpubench.text.SavedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Packs the running gpubench as a bundle. If it does not run from a bundle itself, a Java runtime
 * is first linked from its JDK.
 */
final class OwnBundle {
  private static final List<String> PARTS =
      List.of("gpubench/gpubench", "gpubench/gpubench.jar", "gpubench/runtime");

  private OwnBundle() {}

  static void write(Path archive, Progress progress) throws IOException {
    Path runtime = Path.of(System.getProperty("java.home"));
    Path stage = Folders.temporary();
    try {
      Path bundle = Files.createDirectory(stage.resolve("gpubench"));
      Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
      Files.createSymbolicLink(bundle.resolve("gpubench.jar"), jar);
      script("bundle-launcher.sh", bundle.resolve("gpubench"));
      if (runtime.endsWith("runtime") && Files.exists(runtime.resolveSibling("gpubench.jar"))) {
        Files.createSymbolicLink(bundle.resolve("runtime"), runtime);
      } else {
        progress.note("making a bundle, which --bundle would spare");
        link(runtime, stage, bundle.resolve("runtime"));
      }
      Payload.tar(archive, stage, PARTS);
    } finally {
      Folders.discard(stage);
    }
  }

  private static void link(Path jdk, Path stage, Path runtime) throws IOException {
    if (!Stream.of("bin/javac", "bin/jlink").map(jdk::resolve).allMatch(Files::isExecutable)) {
      throw new UnavailableException(
          "cannot make a bundle, since %s is not a whole JDK. Give --bundle, or start gpubench with"
              + " a JDK.",
          jdk);
    }
    script("setup.sh", stage.resolve("setup.sh"));
    LocalProgram.of("bash", script("make-runtime.sh", stage.resolve("make-runtime.sh")), runtime)
        .withVariable("JAVA_HOME", jdk.toString())
        .within(Duration.ofMinutes(5), () -> false)
        .requireSuccess("cannot make a bundle", "Give --bundle.");
  }

  private static Path script(String name, Path copy) throws IOException {
    return Files.setPosixFilePermissions(
        Files.writeString(copy, SavedText.ofResource(OwnBundle.class, name)),
        PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
