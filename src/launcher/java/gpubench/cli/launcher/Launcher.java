package gpubench.cli.launcher;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The jar's entry point. It hands over to another JVM where this one is older than 25, or has a
 * locale that garbles the user's text. It is Java 8 code for the first reason.
 */
final class Launcher {
  private static final int NEEDED = 25;
  private static final int COULD_NOT_START = 2;
  private static final String MAIN = "gpubench.cli.Main";

  private Launcher() {}

  public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
    ignoreHangUp();
    String running = System.getProperty("java.specification.version");
    boolean newEnough = JavaFinder.major(running) >= NEEDED;
    RawCommandLine line = RawCommandLine.ofThisProcess();
    SecretArguments.hide();
    Optional<List<String>> garbled = line.garbledArguments(args.length);
    if (newEnough && !garbled.isPresent()) {
      Class.forName(MAIN).getMethod("main", String[].class).invoke(null, (Object) args);
      return;
    }
    Optional<Path> java =
        newEnough
            ? Optional.of(Paths.get(System.getProperty("java.home"), "bin", "java"))
            : JavaFinder.find(JavaFinder.homes(System.getenv()), NEEDED);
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
      System.exit(
          handOver(
              java.get(),
              line.javaOptions(args.length),
              garbled.orElse(Arrays.asList(args)),
              garbled.isPresent()));
    }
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

  @SuppressWarnings("JdkObsolete") // Java 8 has no encode(String, Charset).
  private static int handOver(
      Path java, List<String> javaOptions, List<String> arguments, boolean toUtf8)
      throws InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(java.toString()).inheritIO();
    if (toUtf8) {
      builder.environment().put("LC_ALL", "C.UTF-8");
    }
    List<String> command = builder.command();
    command.addAll(javaOptions);
    command.addAll(
        Arrays.asList(
            "-Dgpubench.handedOver=true", "-cp", System.getProperty("java.class.path"), MAIN));
    try {
      // Encoded, since this JVM may be unable to pass on anything but ASCII.
      for (String argument : arguments) {
        String encoded = URLEncoder.encode(argument, "UTF-8");
        if (SecretArguments.holdsOne(argument)) {
          String variable = "GPUBENCH_ARGUMENT_" + command.size();
          builder.environment().put(variable, encoded);
          encoded = "$" + variable;
        }
        command.add(encoded);
      }
      Process process = builder.start();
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
