package gpubench.run.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.ChildMain;
import gpubench.child.Message;
import gpubench.device.Installations;
import gpubench.run.process.ChildStarter.Caches;
import gpubench.run.process.ChildStarter.Child;
import gpubench.system.Folders;
import gpubench.system.Shell;
import gpubench.system.error.Heap;
import gpubench.system.error.Limits;
import gpubench.system.error.UnavailableException;
import gpubench.text.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;

/** A running child JVM, with its output as messages. It does not outlive this process. */
final class ChildJvm implements Child {
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin/java");
  static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
  static final String COLLECTOR = "-XX:+UseSerialGC";

  private static final Set<Integer> INTERRUPT_SIGNALS = Set.of(1, 2, 15);
  private static final int LINES_REMEMBERED = 20;
  private static final long ROOM_FOR_A_COMPILE = 4 << 20;
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final String CRASH_REPORT = "crash.log";

  // A system property with more Java options for children, one on each line.
  private static final String OPTIONS_PROPERTY = "gpubench.childOptions";

  // Options meant for the parent would override ours, and announce themselves on standard error.
  static final List<String> JAVA_OPTIONS =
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

  private final Path scratch = Folders.temporary();
  private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
  private final Deque<String> lastLines = new ConcurrentLinkedDeque<>();
  private final Process process;
  private final Thread errorReader;
  private final Thread shutdownHook = new Thread(this::abandon);
  private volatile boolean abandoned;

  ChildJvm(Caches caches, Map<String, String> variables) {
    try {
      process = command(scratch, caches, variables).start();
    } catch (IOException e) {
      Folders.discard(scratch);
      // The JDK adds several lines of guesses to its reason.
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("").strip();
      String usual = "Check that Java's files are whole, and that the host has memory free.";
      String advice = Limits.ofThisProcess().explain(reason).orElse(usual);
      throw new UnavailableException("cannot start a child JVM: %s. %s", reason, advice);
    }
    try {
      Runtime.getRuntime().addShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      abandon();
      awaitHalt();
    }
    Thread.Builder threads = Thread.ofPlatform().daemon();
    errorReader = threads.start(() -> forward(process.errorReader(UTF_8), ChildJvm::errorLine));
    threads.start(
        () -> {
          forward(process.inputReader(UTF_8), Message::fromLine);
          messages.add(new Message.Ended());
        });
  }

  @Override
  public void send(Object request) {
    try {
      process.outputWriter(UTF_8).append(Json.tree(request).toString()).append('\n').flush();
    } catch (IOException dead) {
      messages.add(new Message.Ended());
    }
  }

  @Override
  public Optional<Message> receive(Duration patience) {
    try {
      return Optional.ofNullable(messages.poll(patience.toNanos(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }

  @Override
  public ChildDeath awaitDeath() {
    int status = exited() ? process.exitValue() : -1;
    // A signal to every process of a job is an interruption, so let our own shutdown go first.
    if (INTERRUPT_SIGNALS.contains(status - ChildDeath.SIGNAL_BASE)) {
      LockSupport.parkNanos(GRACE.toNanos());
    }
    if (abandoned) {
      awaitHalt();
    }
    awaitErrorOutput();
    return new ChildDeath(
        status, Files.exists(scratch.resolve(CRASH_REPORT)), List.copyOf(lastLines));
  }

  @Override
  public boolean isSuspended() {
    return Folders.systemValue(Path.of("/proc/" + process.pid() + "/status")).contains("State:\tT");
  }

  // A noexec mount matters only to a driver that loads programs from the folder.
  @Override
  public Optional<String> faultOfTheTemporaryFolder(boolean stopped) {
    File folder = scratch.toFile();
    if (folder.getTotalSpace() > 0 && folder.getUsableSpace() < ROOM_FOR_A_COMPILE) {
      String fix = "Free some space, or set TMPDIR to another disk.";
      return Optional.of("the disk that holds " + scratch.getParent() + " is full. " + fix);
    }
    if (stopped && holdsALibrary(scratch) && !Folders.takesPrograms(scratch)) {
      String fault = " is mounted noexec, and this driver runs its kernels from there. ";
      return Optional.of(
          scratch.getParent() + fault + "Set TMPDIR to a folder that allows programs.");
    }
    return Optional.empty();
  }

  private static boolean holdsALibrary(Path path) {
    if (Files.isSymbolicLink(path)) {
      return false;
    }
    return path.toString().endsWith(".so")
        || Folders.list(path, "*").stream().anyMatch(ChildJvm::holdsALibrary);
  }

  /** Ends the child's input, which tells it to exit, and kills it if it does not. */
  @Override
  public void close() {
    ClassArchive.takeListFrom(scratch);
    try {
      process.getOutputStream().close();
      if (exited()) {
        awaitErrorOutput();
      }
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IOException | IllegalStateException _) {
      // The child is dead already, or this JVM is shutting down. Either way only the kill is left.
    }
    kill();
  }

  // The shutdown hook marks the run as interrupted, so this thread must not report a failure.
  private static void awaitHalt() {
    while (true) {
      LockSupport.park();
    }
  }

  private void awaitErrorOutput() {
    try {
      errorReader.join(GRACE);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }

  private void abandon() {
    abandoned = true;
    kill();
  }

  private void kill() {
    List<ProcessHandle> helpers = process.descendants().toList();
    process.toHandle().destroyForcibly();
    helpers.forEach(ProcessHandle::destroyForcibly);
    exited();
    Folders.discard(scratch);
  }

  private boolean exited() {
    return process
        .onExit()
        .thenApply(_ -> true)
        .completeOnTimeout(false, GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  // libjsig grumbles when NVRTC calls signal(), which is nothing a user can act on.
  private static Message errorLine(String line) {
    return new Message.LogLine(line, line.contains("signal chaining"));
  }

  private void deliver(Message message) {
    if (message instanceof Message.LogLine said) {
      lastLines.add(said.text());
      if (lastLines.size() > LINES_REMEMBERED) {
        lastLines.poll();
      }
    } else if (message instanceof Message.Returned || message instanceof Message.Threw) {
      lastLines.clear();
    }
    messages.add(message);
  }

  private void forward(BufferedReader reader, Function<String, Message> parser) {
    try {
      reader.lines().filter(line -> !line.isBlank()).map(parser).forEach(this::deliver);
    } catch (UncheckedIOException e) {
      messages.add(new Message.LogLine("lost the child's output: " + e.getMessage(), true));
    }
  }

  /** Returns the child's command line and environment. */
  private static ProcessBuilder command(
      Path scratch, Caches caches, Map<String, String> variables) {
    Path javaHome = Path.of(System.getProperty("java.home"));
    OptionalLong addressSpace = Limits.ofThisProcess().addressSpaceBytes();
    List<String> command = new ArrayList<>(List.of(JAVA.toString()));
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
    command.addAll(ClassArchive.optionsFor(scratch));
    command.addAll(System.getProperty(OPTIONS_PROPERTY, "").lines().toList());
    Collections.addAll(
        command,
        NATIVE_ACCESS,
        // The small young generation keeps the memory in use flat.
        COLLECTOR,
        "-Xmx" + heapMib(Runtime.getRuntime().maxMemory(), addressSpace) + "m",
        "-Xms48m",
        "-Xmn16m",
        // Compilers recurse deeply on the calling thread.
        "-Xss" + STACK_MIB + "m",
        // These keep the optimizing compiler to the CPU references. Other code ends before it pays.
        "-XX:Tier4InvocationThreshold=100000",
        "-XX:Tier4MinInvocationThreshold=20000",
        "-XX:Tier4CompileThreshold=300000",
        "-XX:Tier4BackEdgeThreshold=400000",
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
            library -> environment.merge("LD_PRELOAD", library, (old, ours) -> ours + ":" + old));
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
      Map<String, String> environment, Caches caches, String scratch) {
    if (caches == Caches.ON) {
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
    if (caches == Caches.OFF) {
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

  /** Finds libjsig, which keeps a driver's LLVM from taking over the JVM's signal handlers. */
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
