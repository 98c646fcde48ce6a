package gpubench.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.NewPackRequest;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/** Writes small packs into a test's folder, where the test may edit them. */
public final class TestPacks {
  /** The first hash of the second warp in tiny-mh's vectors. */
  public static final String A_TINY_VECTOR = "059c251ccc8c1f74";

  private static final Map<List<Object>, Original> ORIGINALS = new ConcurrentHashMap<>();

  private TestPacks() {}

  public static Pack tiny() {
    return Packs.inFolder(Path.of("packs/tiny-mh"));
  }

  /** Writes tiny-mh with a copy of its kernels, which the shipped pack only refers to. */
  public static Path copyOfTiny(Path folder) {
    make(
        folder,
        "warpmix",
        "tiny-mh",
        Map.of(
            "--dataset-seed",
            "tiny",
            "--program-seed",
            "tiny",
            "--cache-mib",
            "1",
            "--dataset-mib",
            "4"));
    return folder;
  }

  /**
   * tiny-mh as a custom pack for OpenCL that lists its hits, and names warpmix as its reference.
   */
  public static Path tinyAsAFoundList(Path folder) throws IOException {
    Path pack = copyOfTiny(folder);
    edit(pack, "hash.c", "u32 count) {", "u64 target) {");
    edit(
        pack,
        "hash.c",
        "if (nonce_index(v) < count) write_hashes(out + nonce_index(v), x[0], x[1]);",
        "for (int i = 0; i < 16; i++) if (((u64)x[1][i] << 32 | x[0][i]) <= target) out[1 +"
            + " min(atomic_inc((GLOBAL u32 *)out), 7u)] = first_nonce + nonce_index(v) + i;");
    Files.copy(
        Path.of("src/test/resources/warpmix-as-custom.json"),
        pack.resolve("pack.json"),
        StandardCopyOption.REPLACE_EXISTING);
    return pack;
  }

  public static Path copy(Path pack, Path folder) throws IOException {
    Files.createDirectories(folder);
    for (Path file : Folders.list(pack, "*")) {
      Path target = folder.resolve(file.getFileName());
      if (Files.isDirectory(file)) {
        copy(file, target);
      } else {
        Files.copy(file, target);
      }
    }
    return folder;
  }

  public static Path example(String name, Path folder) throws IOException {
    return copy(Path.of("examples", name), folder);
  }

  /**
   * The two-stage example, with the manifest and kernels that use every kind of launch and build.
   */
  public static Path anyLaunch(Path folder) throws IOException {
    Files.delete(example("two-stage", folder).resolve("pack.json"));
    return copy(Path.of("src/test/resources/any-launch"), folder);
  }

  /** The two-stage example with a found list of the kind that the macros choose. */
  public static Path listing(Path folder, String macros, String found) throws IOException {
    example("two-stage", folder);
    Files.copy(Path.of("src/test/resources/any-launch/list.c"), folder.resolve("list.c"));
    edit(folder, "pack.json", "{\"words\": 32, \"rounds\": 64}", "{\"words\": 2, \"rounds\": 4}");
    edit(folder, "pack.json", "\"dataset_mib\": 16,", "\"dataset_mib\": 1, \"max_batch\": 4096,");
    edit(
        folder,
        "pack.json",
        "\"entry\": \"walk\",",
        "\"entry\": \"walk\", \"sources\": [\"list.c\"], \"defines\": {" + macros + "},");
    edit(
        folder,
        "pack.json",
        "\"scratch\"}, {\"u64\": \"nonce\"}",
        "\"scratch\"}, {\"u64\": \"nonce\"}, {\"u64\": \"target\"}");
    return edit(
        folder,
        "pack.json",
        "\"digest\": {\"bytes\": 8, \"order\": \"little\"}",
        "\"found\": {\"target_bits\": 64, " + found + "}");
  }

  public static Path closedForm(Path folder) {
    make(
        folder,
        "warpmix",
        "small-cf",
        Map.of(
            "--dataset-kind",
            "closed-form",
            "--dataset-seed",
            "a",
            "--program-seed",
            "b",
            "--dataset-mib",
            "3"));
    return folder;
  }

  /** Another program over tiny-mh's dataset, named as its folder. */
  public static Pack besideTiny(Path folder) {
    String name = folder.getFileName().toString();
    return make(
        folder,
        "warpmix",
        name,
        Map.of(
            "--dataset-seed",
            "tiny",
            "--program-seed",
            name,
            "--cache-mib",
            "1",
            "--dataset-mib",
            "4"));
  }

  /** Takes the options of 'pack new' as one line, and names the pack as its folder. */
  public static Pack make(Path folder, String family, String options) {
    String[] words = options.split(" ", -1);
    return make(
        folder,
        family,
        folder.getFileName().toString(),
        IntStream.range(0, words.length / 2)
            .boxed()
            .collect(Collectors.toMap(i -> words[2 * i], i -> words[2 * i + 1])));
  }

  /**
   * Makes a pack as 'pack new' does. Its vectors can take seconds to compute, so each pack is
   * computed once, and later calls get a copy.
   */
  public static Pack make(Path folder, String family, String name, Map<String, String> options) {
    return ORIGINALS
        .computeIfAbsent(List.of(family, name, Map.copyOf(options)), _ -> new Original())
        .writeTo(
            folder, Families.named(family, "test"), new NewPackRequest(name, options, _ -> {}));
  }

  /** The files of a pack as they were first written, before any test edited them. */
  private static final class Original {
    private final Map<Path, String> files = new HashMap<>();

    synchronized Pack writeTo(Path folder, Family family, NewPackRequest request) {
      try {
        if (files.isEmpty()) {
          Pack pack = Packs.create(folder, family, request);
          for (File file : FileUtils.listFiles(folder.toFile(), null, true)) {
            files.put(folder.relativize(file.toPath()), Files.readString(file.toPath()));
          }
          return pack;
        }
        for (Map.Entry<Path, String> file : files.entrySet()) {
          FileUtils.write(folder.resolve(file.getKey()).toFile(), file.getValue(), UTF_8);
        }
        return Packs.inFolder(folder);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Replaces text in one of a pack's files, which must contain it. */
  public static Path edit(Path pack, String file, String from, String to) throws IOException {
    String text = Files.readString(pack.resolve(file));
    assertThat(text).contains(from);
    Files.writeString(pack.resolve(file), text.replace(from, to));
    return pack;
  }

  /** The published vectors of a built-in pack, which no code of this project made. */
  public static JsonNode published(String name) throws IOException {
    return Json.parse(
        Files.readString(Path.of("src/test/resources/vectors/warpmix-" + name + ".json")));
  }
}
