package gpubench.cli.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaFinderTest {
  @TempDir Path folder;

  @Test
  void takesTheFirstJavaThatIsNewEnough() throws IOException {
    List<File> homes =
        List.of(
            folder.resolve("none").toFile(),
            home("1.8.0_402"),
            home("24.0.2"),
            home("25"),
            home("26.0.1"));
    assertThat(JavaFinder.find(homes, 25)).contains(folder.resolve("25/bin/java"));
    assertThat(JavaFinder.find(homes.subList(0, 3), 25)).isEmpty();
  }

  @Test
  void looksInJavaHomeFirstAndWhereTheScriptsInstall() {
    assertThat(JavaFinder.homes(Map.of("JAVA_HOME", "/my/jdk", "HOME", "/my/home")))
        .startsWith(new File("/my/jdk"))
        .contains(new File("/my/home/.cache/gpubench/jdk/lib/jvm"));
  }

  @Test
  void theSizesThatLetJavaFitALimitArePassedOn() {
    assertThat(
            Launcher.keptOptions(
                List.of(
                    "-Xmx2g", "-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=64m", "-XX:+Old")))
        .containsExactly("-Xmx2g", "-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=64m");
  }

  private File home(String version) throws IOException {
    Path home = folder.resolve(version);
    assertThat(
            Files.createFile(Files.createDirectories(home.resolve("bin")).resolve("java"))
                .toFile()
                .setExecutable(true))
        .isTrue();
    Files.writeString(
        home.resolve("release"), "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"" + version + "\"\n");
    return home.toFile();
  }
}
