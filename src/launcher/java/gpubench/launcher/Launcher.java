package gpubench.launcher;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The jar's entry point. It is Java 8 code, so that an older Java can hand over to a JDK 25. */
final class Launcher {
  private static final int NEEDED = 25;
  private static final int COULD_NOT_START = 2;

  private Launcher() {}

  public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
    String running = System.getProperty("java.specification.version");
    if (JavaFinder.major(running) >= NEEDED) {
      Class.forName("gpubench.cli.Main")
          .getMethod("main", String[].class)
          .invoke(null, (Object) args);
      return;
    }
    Optional<Path> java = JavaFinder.find(JavaFinder.homes(System.getenv()), NEEDED);
    if (!java.isPresent()) {
      System.err.println(
          "gpubench: this is Java "
              + running
              + ", and no Java "
              + NEEDED
              + " is installed. Install openjdk-25-jdk-headless (apt) or openjdk=25 (conda-forge),"
              + " or set JAVA_HOME to one.");
      System.exit(COULD_NOT_START);
    } else {
      System.exit(handOver(java.get(), args));
    }
  }

  private static int handOver(Path java, String[] args) throws InterruptedException {
    List<String> command =
        new ArrayList<>(
            Arrays.asList(
                java.toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "gpubench.cli.Main"));
    command.addAll(Arrays.asList(args));
    try {
      Process process = new ProcessBuilder(command).inheritIO().start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process)));
      return process.waitFor();
    } catch (IOException e) {
      System.err.println(
          "gpubench: cannot start "
              + java
              + ": "
              + e.getMessage()
              + ". Set JAVA_HOME to a working Java "
              + NEEDED
              + ".");
      return COULD_NOT_START;
    }
  }

  // Passes a signal on, and waits while the run saves what it has.
  private static void stop(Process process) {
    process.destroy();
    try {
      process.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
