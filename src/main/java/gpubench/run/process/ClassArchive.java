package gpubench.run.process;

import gpubench.device.Installations;
import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.system.error.Limits;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * A file of classes that are already parsed and verified, from which a child JVM starts sooner
 * (Java's class data sharing). It lies in the user's cache folder, and suits one jar and one Java.
 *
 * <p>While there is no archive, each child lists the classes that it loads. After a gate, {@link
 * #createIfMissing} turns that list into the archive. Children work the same without it, so no
 * failure here is an error.
 */
public final class ClassArchive {
  private static final String LIST = "classes.txt";
  // A child that has not loaded this class has loaded too few for a useful archive.
  private static final String SIGN_OF_A_GATE = "gpubench/child/gate/Gate ";
  private static final int ARCHIVES_KEPT = 4;
  private static final int LONGEST_DUMP_SECONDS = 30;
  private static volatile String classList = "";

  private ClassArchive() {}

  /** Returns the Java options of a child that has that temporary folder. */
  static List<String> optionsFor(Path scratch) {
    Path archive = path().orElse(null);
    if (archive == null) {
      return List.of();
    }
    if (!Files.exists(archive)) {
      return List.of("-XX:DumpLoadedClassList=" + scratch.resolve(LIST));
    }
    // Java ignores an archive whose checksum is wrong. Without that check it could crash on it.
    return archive.toFile().length() == 0
        ? List.of()
        : List.of("-XX:SharedArchiveFile=" + archive, "-XX:+VerifySharedSpaces");
  }

  /** Keeps the list that a child has written to its temporary folder, if any. */
  static void takeListFrom(Path scratch) {
    String list = Folders.systemValue(scratch.resolve(LIST));
    if (list.contains(SIGN_OF_A_GATE)) {
      classList = list;
    }
  }

  /** Creates the archive if a child has listed its classes. That takes about a second. */
  public static void createIfMissing() {
    Path archive = path().orElse(null);
    if (archive == null || classList.isEmpty()) {
      return;
    }
    try {
      Path folder = Files.createDirectories(archive.toAbsolutePath().resolveSibling(""));
      Path work = Files.createTempDirectory(folder, "new");
      // If Java cannot write an archive, an empty file keeps every later gate from trying again.
      Path made = dump(work) ? work.resolve("archive") : Files.createFile(work.resolve("empty"));
      Files.move(made, archive, StandardCopyOption.ATOMIC_MOVE);
      Folders.discard(work);
      Folders.list(folder, "*").stream()
          .sorted(Comparator.comparingLong(entry -> -entry.toFile().lastModified()))
          .skip(ARCHIVES_KEPT)
          .forEach(Folders::discard);
    } catch (IOException | InterruptedException _) {
      // The cache folder cannot be written.
    }
  }

  private static boolean dump(Path work) throws IOException, InterruptedException {
    Files.writeString(work.resolve(LIST), classList + "\n");
    ProcessBuilder builder =
        new ProcessBuilder(
            ChildJvm.JAVA.toString(),
            ChildJvm.NATIVE_ACCESS,
            ChildJvm.COLLECTOR,
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + LIST,
            "-XX:SharedArchiveFile=archive",
            "-cp",
            jar().getPath());
    ChildJvm.JAVA_OPTIONS.forEach(builder.environment()::remove);
    Process java =
        builder
            .directory(work.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.DISCARD)
            .start();
    boolean succeeded =
        java.waitFor(LONGEST_DUMP_SECONDS, TimeUnit.SECONDS) && java.exitValue() == 0;
    java.destroyForcibly();
    return succeeded;
  }

  /** Returns where the archive belongs. Under a limit on address space there is no room for one. */
  private static Optional<Path> path() {
    File jar = jar();
    if (!jar.isFile() || Limits.ofThisProcess().addressSpaceBytes().isPresent()) {
      return Optional.empty();
    }
    List<Object> identity =
        List.of(ChildJvm.JAVA, Runtime.version(), jar, jar.length(), jar.lastModified());
    String name = HexFormat.of().formatHex(Sha256.of(identity.toString())) + ".jsa";
    return Installations.ofThisMachine()
        .cacheFolder()
        .map(cache -> cache.resolve("gpubench/classes").resolve(name));
  }

  private static File jar() {
    return new File(System.getProperty("java.class.path")).getAbsoluteFile();
  }
}
