package gpubench.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.Folders;
import gpubench.system.Progress;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.system.error.UnavailableException;
import gpubench.text.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The files that a fleet sends to each host: the bundle, and any packs that are local folders.
 *
 * @param system what the bundle runs on, as {@code uname -sm} prints it
 * @param archives the bundle's first, and then the packs'
 */
public record Payload(String system, @JsonProperty("parcels") List<Archive> archives) {
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final String LAUNCHER = "gpubench/gpubench";
  private static final int ELF_MACHINE_AT = 18;
  private static final byte ELF_ARM64 = (byte) 0xb7;

  /** A pack's folder, the option that names it, and the suffix of its {@link PackName}. */
  public record LocalPack(String flag, String suffix, Path folder, Pack pack) {}

  /**
   * A .tar.gz, which hosts keep under its checksum.
   *
   * @param flag the option that names the pack in it, or "" for the bundle
   * @param suffix what follows the archive's folder in the pack's name, or null: the pack's own
   *     folder within it, and any parameters
   * @param neededKib the room that it takes on a host, packed and unpacked together
   */
  record Archive(String flag, @Nullable String suffix, String sha256, long neededKib) {
    /** Renames the file after its checksum. */
    static Archive of(String flag, String suffix, Path file) throws IOException {
      try (DigestInputStream packed =
              new DigestInputStream(Files.newInputStream(file), Sha256.start());
          InputStream content = new GZIPInputStream(packed, 1 << 16)) {
        long unpacked = content.transferTo(OutputStream.nullOutputStream());
        packed.transferTo(OutputStream.nullOutputStream());
        String sha256 = HexFormat.of().formatHex(packed.getMessageDigest().digest());
        Archive archive =
            new Archive(
                flag,
                suffix.isEmpty() ? null : suffix,
                sha256,
                (Files.size(file) + unpacked) >> 10);
        Files.move(file, archive.in(file.resolveSibling("")), StandardCopyOption.REPLACE_EXISTING);
        return archive;
      }
    }

    Path in(Path folder) {
      return folder.resolve(sha256 + ".tar.gz");
    }
  }

  /** Puts the archives into the folder. Without a {@code bundle}, this gpubench itself is sent. */
  static Payload gather(
      @Nullable Path bundle, List<LocalPack> packs, Path folder, Progress progress) {
    Path archive = folder.resolve("archive");
    try {
      Files.createDirectories(folder);
      if (bundle == null) {
        writeOwnBundle(archive, progress);
      } else {
        requireBundle(bundle);
        Files.copy(bundle, archive);
      }
      String system = system(archive);
      List<Archive> archives = new ArrayList<>(List.of(Archive.of("", "", archive)));
      for (LocalPack pack : packs) {
        // Only the pack's own files are sent, since its folder may also hold keys or other secrets.
        Set<String> names = new LinkedHashSet<>(List.of(Packs.MANIFEST));
        names.addAll(pack.pack().fileSha256().keySet());
        // The host supplies a family's own kernels and a generated file itself.
        names.removeIf(name -> !Files.exists(pack.folder().resolve(name)));
        // The archive starts far enough above the pack to hold any sources outside its folder.
        Path own = pack.folder().toRealPath();
        Path top =
            own.resolve("../".repeat(names.stream().mapToInt(Source::levelsUp).max().orElse(0)))
                .normalize();
        tar(
            archive,
            top,
            names.stream()
                .map(name -> top.relativize(own.resolve(name).normalize()).toString())
                .distinct()
                .toList());
        String inner = top.equals(own) ? "" : "/" + top.relativize(own);
        archives.add(Archive.of(pack.flag(), inner + pack.suffix(), archive));
      }
      return new Payload(system, archives);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + folder, e, "Give --out another folder with room for the bundle.");
    }
  }

  /**
   * Adds each pack's path on the host to the options. In a study's options, a pack's flag is only a
   * placeholder, which the path replaces.
   */
  List<String> addedTo(List<String> options) {
    List<String> words = new ArrayList<>(options);
    for (Archive pack : archives.subList(1, archives.size())) {
      String place = "../../store/" + pack.sha256() + Objects.toString(pack.suffix(), "");
      if (!Collections.replaceAll(words, pack.flag(), place)) {
        words.add(pack.flag() + "=" + place);
      }
    }
    return words;
  }

  /** Packs the files reproducibly, so that a host that has them already is spared the transfer. */
  private static void tar(Path archive, Path folder, Collection<String> names) {
    LocalProgram.of("tar", "--create", "--file=" + archive.toAbsolutePath(), "--format=gnu")
        .with("--use-compress-program=gzip -1 --no-name", "--sort=name", "--mtime=@946684800")
        .with("--mode=u=rwX,go=rX", "--owner=0", "--group=0", "--numeric-owner")
        .with("--dereference", "--hard-dereference", "--no-unquote")
        .with("--directory=" + folder.toAbsolutePath(), "--null", "--files-from=-")
        .reading(String.join("\0", names))
        .within(PATIENCE)
        .runOrFail("cannot pack " + folder, "It takes GNU tar and gzip.");
  }

  private static void requireBundle(Path bundle) {
    String fix = "Give --bundle what scripts/make-bundle.sh made, or leave it out.";
    String names =
        LocalProgram.of("tar", "-tzf", bundle.toAbsolutePath())
            .runOrFail("cannot read " + bundle, fix);
    if (names.lines().noneMatch(name -> name.replaceFirst("^\\./", "").equals(LAUNCHER))) {
      throw new BadInputException(bundle + " holds no " + LAUNCHER + ". " + fix);
    }
  }

  private static String system(Path archive) throws IOException {
    String file = "gpubench/runtime/bin/java";
    try (LocalProgram.Ended java =
        LocalProgram.of("tar", "-xzOf", archive.toAbsolutePath(), "--occurrence", file).run()) {
      byte[] program = Files.readAllBytes(java.output());
      boolean arm = program.length > ELF_MACHINE_AT && program[ELF_MACHINE_AT] == ELF_ARM64;
      return arm ? "Linux aarch64" : "Linux x86_64";
    }
  }

  /** Packs this gpubench. Unless it runs from a bundle, a runtime is first linked from its JDK. */
  private static void writeOwnBundle(Path archive, Progress progress) throws IOException {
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
        linkRuntime(runtime, stage, bundle.resolve("runtime"));
      }
      tar(archive, stage, List.of(LAUNCHER, "gpubench/gpubench.jar", "gpubench/runtime"));
    } finally {
      Folders.discard(stage);
    }
  }

  private static void linkRuntime(Path jdk, Path stage, Path runtime) throws IOException {
    if (!Stream.of("bin/javac", "bin/jlink").map(jdk::resolve).allMatch(Files::isExecutable)) {
      throw new UnavailableException(
          "cannot make a bundle, since %s is not a whole JDK. Give --bundle, or start gpubench with"
              + " a JDK.",
          jdk);
    }
    script("setup.sh", stage.resolve("setup.sh"));
    Path maker = script("make-runtime.sh", stage.resolve("make-runtime.sh"));
    LocalProgram.of("env", "JAVA_HOME=" + jdk, "bash", maker, runtime)
        .within(Duration.ofMinutes(5))
        .runOrFail("cannot make a bundle", "Give --bundle.");
  }

  private static Path script(String name, Path copy) throws IOException {
    return Files.setPosixFilePermissions(
        Files.writeString(copy, SavedText.ofResource(Payload.class, name)),
        PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
