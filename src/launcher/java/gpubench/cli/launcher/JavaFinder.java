package gpubench.cli.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Looks for an installed Java in the places that scripts/setup.sh looks. */
final class JavaFinder {
  private static final Pattern RELEASE = Pattern.compile("(?m)^JAVA_VERSION=\"([^\"]+)");
  private static final Pattern MAJOR = Pattern.compile("^(?:1\\.)?(\\d+)");

  private JavaFinder() {}

  static Optional<Path> find(List<File> homes, int oldestMajor) {
    return homes.stream()
        .filter(home -> majorOf(home) >= oldestMajor)
        .map(home -> home.toPath().resolve("bin/java"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  static List<File> homes(Map<String, String> environment) {
    String user = variable(environment, "HOME", System.getProperty("user.home"));
    List<File> homes = new ArrayList<>();
    homes.add(new File(variable(environment, "JAVA_HOME", "/")));
    Pattern.compile(":")
        .splitAsStream(variable(environment, "PATH", "/"))
        .forEach(bin -> homes.add(homeOf(new File(bin, "java"))));
    for (String parent :
        Arrays.asList("/usr/lib/jvm", "/opt", "/opt/java", user + "/.sdkman/candidates/java")) {
      File[] children = new File(parent).listFiles();
      if (children != null) {
        Arrays.stream(children).sorted().forEach(homes::add);
      }
    }
    homes.add(
        new File(
            variable(environment, "XDG_CACHE_HOME", user + "/.cache"), "gpubench/jdk/lib/jvm"));
    return homes;
  }

  /** Java 8 calls itself 1.8. */
  static int major(String version) {
    Matcher major = MAJOR.matcher(version);
    return major.find() ? Integer.parseInt(major.group(1)) : 0;
  }

  private static int majorOf(File home) {
    try {
      Matcher release =
          RELEASE.matcher(
              new String(Files.readAllBytes(new File(home, "release").toPath()), UTF_8));
      return release.find() ? major(release.group(1)) : 0;
    } catch (IOException | InvalidPathException notAJava) {
      return 0;
    }
  }

  private static File homeOf(File java) {
    try {
      return new File(java.getCanonicalFile().getParent(), "..");
    } catch (IOException unreadable) {
      return java;
    }
  }

  private static String variable(Map<String, String> environment, String name, String fallback) {
    String value = environment.getOrDefault(name, "");
    return value.isEmpty() ? fallback : value;
  }
}
