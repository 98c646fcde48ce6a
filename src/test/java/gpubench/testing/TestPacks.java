package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Families;
import gpubench.pack.NewPackRequest;
import gpubench.pack.Pack;
import gpubench.pack.PackWriter;
import gpubench.pack.Packs;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Small packs for tests to edit. */
public final class TestPacks {
  /** Lane 0's hash in tiny-mh's second warp. */
  public static final String A_TINY_VECTOR = "059c251ccc8c1f74";

  private TestPacks() {}

  public static Pack tiny() {
    return Packs.inFolder(Path.of("packs/tiny-mh"));
  }

  /** tiny-mh as a whole folder, with its kernels. */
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
        "if (LANE_NUMBER(v) < count) write_hashes(out + LANE_NUMBER(v), x[0], x[1]);",
        "for (int i = 0; i < 16; i++) if (((u64)x[1][i] << 32 | x[0][i]) <= target) out[1 +"
            + " min(atomic_inc((GLOBAL u32 *)out), 7u)] = first_nonce + LANE_NUMBER(v) + i;");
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

  public static Pack make(Path folder, String family, String name, Map<String, String> options) {
    return PackWriter.write(
        folder, Families.named(family, "test"), new NewPackRequest(name, options, _ -> {}));
  }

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
