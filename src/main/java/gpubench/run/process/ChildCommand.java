package gpubench.run.process;

import gpubench.child.ChildMain;
import gpubench.device.Installations;
import gpubench.system.Folders;
import gpubench.system.Shell;
import gpubench.system.error.Heap;
import gpubench.system.error.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** The child JVM's command line and environment. */
final class ChildCommand {
  static final String CRASH_REPORT = "crash.log";

  // A system property with more Java options for children, one on each line.
  private static final String OPTIONS_PROPERTY = "gpubench.childOptions";

  // Options meant for the parent would override ours, and announce themselves on standard error.
  private static final List<String> JAVA_OPTIONS =
      List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS");
  private static final int STACK_MIB = 16;

  private static final Map<String, String> CACHES_OFF =
      Map.of(
          "POCL_KERNEL_CACHE", "0",
          "CUDA_CACHE_DISABLE", "1",
          "AMD_COMGR_CACHE", "0",
          "NEO_CACHE_PERSISTENT", "0",
          "MESA_SHADER_CACHE_DISABLE", "true");

  private static final List<String> CACHE_FOLDERS =
      List.of(
          "POCL_CACHE_DIR",
          "CUDA_CACHE_PATH",
          "AMD_COMGR_CACHE_DIR",
          "NEO_CACHE_DIR",
          "MESA_SHADER_CACHE_DIR");

  private ChildCommand() {}

  static ProcessBuilder build(
      Path scratch, ChildStarter.Caches caches, Map<String, String> variables) {
    Path javaHome = Path.of(System.getProperty("java.home"));
    OptionalLong addressSpace = Limits.ofThisProcess().addressSpaceBytes();
    List<String> command = new ArrayList<>(List.of(javaHome.resolve("bin/java").toString()));
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    if (addressSpace.isPresent()) {
      // Each thread of the CPU reference reserves a stack. Together they get a sixteenth at most.
      long threads = Math.max(1, (addressSpace.getAsLong() >> 20) / 16 / STACK_MIB);
      if (threads < Runtime.getRuntime().availableProcessors()) {
        command.add("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + threads);
      }
      // Left alone, Java and malloc reserve gigabytes that they never use.
      command.addAll(List.of("-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=64m"));
      environment.putIfAbsent("MALLOC_ARENA_MAX", "2");
    }
    command.addAll(System.getProperty(OPTIONS_PROPERTY, "").lines().toList());
    Collections.addAll(
        command,
        "--enable-native-access=ALL-UNNAMED",
        // The small young generation keeps the memory in use flat.
        "-XX:+UseSerialGC",
        "-Xmx" + heapMib(Runtime.getRuntime().maxMemory(), addressSpace) + "m",
        "-Xms48m",
        "-Xmn16m",
        // Compilers recurse deeply on the calling thread.
        "-Xss" + STACK_MIB + "m",
        "-XX:-UsePerfData",
        "-XX:-CreateCoredumpOnCrash",
        "-XX:ErrorFile=" + scratch.resolve(CRASH_REPORT),
        // JOCL and JCuda unpack to fixed names here, and would load whatever stood there.
        "-Djava.io.tmpdir=" + scratch,
        "-D" + ChildMain.SCRATCH_PROPERTY + "=" + scratch,
        "-cp",
        System.getProperty("java.class.path"),
        ChildMain.class.getName());

    JAVA_OPTIONS.forEach(environment::remove);
    Shell.removeSecrets(environment);
    // A decimal comma in the locale has made drivers' compilers misread numbers.
    environment.put("LC_ALL", "C.UTF-8");
    environment.put("TMPDIR", scratch.toString());
    // PoCL's handler would make Java's division by zero return a number.
    environment.put("POCL_SIGFPE_HANDLER", "0");

    signalChaining(javaHome, scratch)
        .ifPresent(
            library ->
                environment.merge("LD_PRELOAD", library, (theirs, ours) -> ours + ":" + theirs));
    // A login over SSH lacks the variable through which a container's image names the driver.
    for (Path folder : Installations.ofThisMachine().driverFolders()) {
      String theirs = environment.getOrDefault("LD_LIBRARY_PATH", "");
      environment.put("LD_LIBRARY_PATH", (theirs.isEmpty() ? "" : theirs + ":") + folder);
    }
    setKernelCaches(environment, caches, scratch.toString());
    environment.putAll(variables);
    return builder;
  }

  private static void setKernelCaches(
      Map<String, String> environment, ChildStarter.Caches caches, String scratch) {
    if (caches == ChildStarter.Caches.ON) {
      Optional<Path> usersFolder = Installations.ofThisMachine().cacheFolder();
      if (usersFolder.isEmpty() || !Folders.takesPrograms(usersFolder.get().resolve("pocl"))) {
        // PoCL offers no device if it cannot use its cache folder.
        CACHE_FOLDERS.forEach(variable -> environment.putIfAbsent(variable, scratch));
      }
      return;
    }
    // PoCL works in its cache folder even with the cache off.
    CACHE_FOLDERS.forEach(variable -> environment.put(variable, scratch));
    CACHES_OFF.keySet().forEach(environment::remove);
    if (caches == ChildStarter.Caches.OFF) {
      environment.putAll(CACHES_OFF);
    }
  }

  /**
   * The heap has room for two packs' largest cache tables, and for any hash that this process
   * accepts. Under a limit on address space it takes at most a third, since the driver needs the
   * rest.
   */
  private static long heapMib(long ownHeapBytes, OptionalLong addressSpaceBytes) {
    long wanted = Math.max(3400, (ownHeapBytes >> 20) + 64);
    return Math.min(
        wanted, (addressSpaceBytes.orElse(Long.MAX_VALUE) >> 20) / Heap.PARTS_OF_THE_ADDRESS_SPACE);
  }

  /**
   * Finds the JDK's libjsig, which keeps a driver's LLVM from taking over the JVM's signal
   * handlers.
   */
  private static Optional<String> signalChaining(Path javaHome, Path scratch) {
    Path library = javaHome.resolve("lib/libjsig.so");
    if (!Files.exists(library)) {
      return Optional.empty();
    }
    // LD_PRELOAD cannot quote a space or colon, so such a path is reached through a link.
    Predicate<Path> plain = path -> !path.toString().matches(".*[ :].*");
    try {
      Path path =
          plain.test(library)
              ? library
              : Files.createSymbolicLink(scratch.resolve("libjsig.so"), library);
      return plain.test(path) ? Optional.of(path.toString()) : Optional.empty();
    } catch (IOException noLinksHere) {
      return Optional.empty();
    }
  }
}
