package gpubench.testing;

import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/**
 * Java options for JVMs that live only a few seconds. The tests start about a thousand of those,
 * and with Java's defaults most of their time would go into loading and compiling classes.
 */
final class QuickStart {
  private static final List<String> LATE_OPTIMIZATION =
      List.of(
          "-XX:Tier4InvocationThreshold=100000",
          "-XX:Tier4MinInvocationThreshold=20000",
          "-XX:Tier4CompileThreshold=300000",
          "-XX:Tier4BackEdgeThreshold=400000");

  private static final Path ARCHIVE = Uncheck.get(QuickStart::writeClassArchive);

  /**
   * One argument for {@code java} that names a file with all the options, for gpubench's first
   * process and for its children. The class path must start with gpubench's jar.
   */
  static final String OPTIONS = writeOptions("quick", List.of("-XX:TieredStopAtLevel=1"));

  /** Like {@link #OPTIONS}, but the hottest code still reaches Java's optimizing compiler. */
  static final String OPTIMIZING_OPTIONS = writeOptions("optimizing", LATE_OPTIMIZATION);

  private QuickStart() {}

  private static String writeOptions(String name, List<String> compilerOptions) {
    List<String> options = new ArrayList<>(compilerOptions);
    options.add("-XX:+UseSerialGC");
    options.add("-XX:SharedArchiveFile=" + ARCHIVE);
    options.add("-Xlog:disable");
    options.add("-Dgpubench.childOptions=" + String.join("\\n", options));
    List<String> lines = options.stream().map(option -> '"' + option + '"').toList();
    return "@" + Uncheck.get(() -> Files.write(ARCHIVE.resolveSibling(name), lines));
  }

  /** Archives the classes that a short run loads, in either of its two processes. */
  private static Path writeClassArchive() throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target"), "classes-").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.discard(folder)));
    java(
        folder,
        "-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=parent"
            + " -Dgpubench.childOptions=-XX:DumpLoadedClassList=child -jar",
        "run --quick --minutes 0.001 --batches 1 --no-compile-times --no-ceiling --tune none"
            + " --pack tiny-mh --pack2 none --sweep none --lane opencl");
    StringBuilder classes = new StringBuilder();
    for (String process : List.of("parent", "child")) {
      // Each list numbers its own classes, so the numbers would clash.
      classes.append(Files.readString(folder.resolve(process)).replaceAll(" id: \\d+", ""));
    }
    Files.writeString(folder.resolve("both"), classes);
    java(
        folder,
        "-Xshare:dump -XX:+UseSerialGC -XX:SharedClassListFile=both -XX:SharedArchiveFile=archive"
            + " -cp",
        "");
    return folder.resolve("archive");
  }

  /** Ignores the exit status. On a machine with no device, the archive merely holds less. */
  private static void java(Path folder, String beforeTheJar, String afterTheJar)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(Cli.JAVA));
    command.addAll(Cli.words(beforeTheJar));
    command.add(Cli.JAR);
    command.addAll(Cli.words(afterTheJar));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(Cli.HASTE);
    builder.environment().put("GPUBENCH_LOCK_DIR", folder.toString());
    builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
  }
}
