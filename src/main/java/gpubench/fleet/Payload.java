package gpubench.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bundle and the local packs. {@code system} is what the bundle runs on, as uname says it. */
public record Payload(String system, @JsonProperty("parcels") List<Archive> archives) {
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final String LAUNCHER = "gpubench/gpubench";
  private static final int ELF_MACHINE_AT = 18;
  private static final int ELF_ARM64 = 0xb7;

  /** A pack's folder, and the option that names it. */
  public record LocalPack(String flag, Path folder, Pack pack) {}

  /** A null {@code bundle} is the one that this program runs from, or else a new one. */
  static Payload gather(
      @Nullable Path bundle, List<LocalPack> packs, Path folder, Progress progress) {
    Path archive = folder.resolve("archive");
    try {
      Files.createDirectories(folder);
      if (bundle == null) {
        OwnBundle.write(archive, progress);
      } else {
        requireBundle(bundle);
        Files.copy(bundle, archive);
      }
      String system = system(archive);
      List<Archive> archives = new ArrayList<>(List.of(Archive.of("", archive, folder)));
      for (LocalPack pack : packs) {
        // Only what the pack's digest covers, since its folder may hold anything, keys included.
        archive(
            archive,
            pack.folder(),
            Stream.concat(Stream.of(Packs.MANIFEST), pack.pack().fileSha256().keySet().stream())
                .distinct()
                // The host supplies a family's own kernels and a generated file itself.
                .filter(name -> Files.exists(pack.folder().resolve(name)))
                .toList());
        archives.add(Archive.of(pack.flag(), archive, folder));
      }
      return new Payload(system, archives);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write to " + folder, e, "Give --out another folder with room for the bundle.");
    }
  }

  Archive bundle() {
    return archives.getFirst();
  }

  /** Adds the packs as a job's own folder sees them. A study's take the place of their flags. */
  List<String> addedTo(List<String> options) {
    List<String> words = new ArrayList<>(options);
    for (Archive pack : archives.subList(1, archives.size())) {
      String place = "../../store/" + pack.sha256();
      if (!Collections.replaceAll(words, pack.flag(), place)) {
        words.add(pack.flag() + "=" + place);
      }
    }
    return words;
  }

  /** The same files give the same bytes, so that a host that has them is spared the transfer. */
  static void archive(Path archive, Path folder, List<String> names, String... options) {
    new LocalProgram(
            Stream.concat(
                    Stream.of(
                        "tar",
                        "--create",
                        "--file=" + archive.toAbsolutePath(),
                        "--use-compress-program=gzip -1 --no-name",
                        "--format=gnu",
                        "--sort=name",
                        "--mtime=@946684800",
                        "--owner=0",
                        "--group=0",
                        "--numeric-owner",
                        "--mode=u=rwX,go=rX",
                        "--dereference",
                        "--hard-dereference",
                        "--no-unquote"),
                    Stream.concat(
                        Stream.of(options),
                        Stream.of(
                            "--directory=" + folder.toAbsolutePath(), "--null", "--files-from=-")))
                .toList())
        .reading(String.join("\0", names))
        .within(PATIENCE, () -> false)
        .requireSuccess("cannot pack " + folder, "It takes GNU tar and gzip.");
  }

  private static void requireBundle(Path bundle) {
    String fix = "Give --bundle what scripts/make-bundle.sh made, or leave it out.";
    if (!LocalProgram.of("tar", "-tzf", bundle.toAbsolutePath())
        .output("cannot read " + bundle, fix)
        .lines()
        .anyMatch(name -> name.replaceFirst("^\\./", "").equals(LAUNCHER))) {
      throw new BadInputException(bundle + " holds no " + LAUNCHER + ". " + fix);
    }
  }

  private static String system(Path archive) throws IOException {
    try (LocalProgram.Ended java =
        LocalProgram.of(
                "tar",
                "-xzOf",
                archive.toAbsolutePath(),
                "--occurrence",
                "gpubench/runtime/bin/java")
            .run()) {
      byte[] program = Files.readAllBytes(java.output());
      return program.length > ELF_MACHINE_AT
              && Byte.toUnsignedInt(program[ELF_MACHINE_AT]) == ELF_ARM64
          ? "Linux aarch64"
          : "Linux x86_64";
    }
  }
}
