package gpubench.cli.launcher;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The jar's entry point. It is Java 8 code, so that it can start under an old Java and hand over to
 * an installed Java 25. It also prepares the process: it ignores SIGHUP, hides the secrets among
 * the arguments, and refuses text that the locale has garbled.
 */
final class Launcher {
  private static final int NEEDED = 25;
  private static final int COULD_NOT_START = 2;
  private static final String MAIN = "gpubench.cli.Main";

  private static final String HANDED_OVER = "gpubench.handedOver";

  // The options that a newer Java gets too. These sizes may be all that lets it start under a
  // ulimit.
  private static final String KEPT_OPTION =
      "-(Xm[sx]|Xss|D|XX:(CompressedClassSpaceSize|ReservedCodeCacheSize|MaxMetaspaceSize"
          + "|MaxRAMPercentage|ActiveProcessorCount)=)\\p{Print}+|-XX:\\+UseSerialGC";

  private Launcher() {}

  public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
    ignoreHangUp();
    SecretArguments.hide();
    for (int i = 0; i < args.length; i++) {
      requireDecoded("argument " + (i + 1), args[i]);
    }
    requireDecoded("the current folder's path", System.getProperty("user.dir"));

    String running = System.getProperty("java.specification.version");
    if (JavaFinder.major(running) >= NEEDED || Boolean.getBoolean(HANDED_OVER)) {
      Class.forName(MAIN).getMethod("main", String[].class).invoke(null, (Object) args);
      return;
    }
    Optional<Path> java = JavaFinder.find(JavaFinder.homes(System.getenv()), NEEDED);
    if (java.isPresent()) {
      handOver(java.get(), args);
    } else {
      refuse(
          "this is Java %s, and no Java %s is installed. Install openjdk-25-jdk-headless (apt) or"
              + " openjdk=25 (conda-forge), or set JAVA_HOME to one.",
          running, NEEDED);
    }
  }

  // Java has already replaced the bytes that it could not decode, which would silently alter a
  // seed.
  private static void requireDecoded(String what, String text) {
    if (text.contains("\uFFFD")) {
      refuse(
          "%s is not text in this locale's encoding. Write it in UTF-8 and set LC_ALL=C.UTF-8.",
          what);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The launcher has no libraries.
  private static void refuse(String format, Object... values) {
    System.err.println("gpubench: " + String.format(format, values));
    System.exit(COULD_NOT_START);
  }

  // A dropped SSH connection must not end a run. Processes started from here inherit this.
  private static void ignoreHangUp() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              handler.getField("SIG_IGN").get(null));
    } catch (ReflectiveOperationException unsupported) {
      System.err.println(
          "warning: this Java cannot ignore SIGHUP, so start long runs under nohup.");
    }
  }

  /** Returns the options of this JVM that the newer one gets too. */
  static List<String> keptOptions(List<String> options) {
    return options.stream()
        .filter(option -> option.matches(KEPT_OPTION))
        .collect(Collectors.toList());
  }

  /** Runs this launcher again under a newer Java, and exits with its status. */
  private static void handOver(Path java, String[] args) throws InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(java.toString()).inheritIO();
    List<String> command = builder.command();
    command.addAll(keptOptions(ManagementFactory.getRuntimeMXBean().getInputArguments()));
    command.add("-D" + HANDED_OVER + "=true");
    Collections.addAll(
        command, "-cp", System.getProperty("java.class.path"), Launcher.class.getName());
    Collections.addAll(command, args);
    try {
      Process process = builder.start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process)));
      System.exit(process.waitFor());
    } catch (IOException e) {
      refuse("cannot start %s: %s. Set JAVA_HOME to a working Java %s.", java, e, NEEDED);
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
