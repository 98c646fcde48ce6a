package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.pack.PackFiles.Snapshot;
import gpubench.pack.recipe.Storage;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A family's access to a pack's files while it reads the manifest. Every file that is read is kept,
 * so that the pack's digest covers exactly the files that it uses.
 */
public final class PackContents {

  static final int MAX_SOURCE_MIB = 32;

  private final PackFiles files;
  private final SortedMap<String, String> texts = new TreeMap<>();
  private final SortedMap<String, Storage.DataFile> data = new TreeMap<>();
  private long sourceLength;

  PackContents(PackFiles files, Map<String, String> replaced) {
    this.files = files;
    texts.putAll(replaced);
  }

  /** Reads a file's name, and refuses one that leads out of the pack's folder. */
  public static String fileName(Field field) {
    String name = Pack.checkName(field.text(), field.origin());
    field.require(
        !name.startsWith("/") && !("/" + name + "/").contains("/../"),
        "a file inside the pack's folder");
    return name;
  }

  /** Reads the JSON file that the field names. */
  public Field json(Field name) {
    return json(fileName(name));
  }

  /** Reads a source file. {@code list} is the field that names it, for errors. */
  public String source(String name, Field list) {
    String text = texts.computeIfAbsent(name, files::read);
    sourceLength += text.length();
    if (sourceLength > MAX_SOURCE_MIB << 20) {
      throw new BadInputException(
          "%s takes the sources over the limit of %s MiB in all. List fewer or shorter files.",
          list.origin(), MAX_SOURCE_MIB);
    }
    return text;
  }

  /** Returns the size and digest of the binary file that the field names. */
  public Storage.DataFile data(Field name) {
    return data.computeIfAbsent(fileName(name), files::data);
  }

  public URI location() {
    return files.location();
  }

  public boolean exists(String name) {
    return texts.containsKey(name) || files.exists(name);
  }

  public boolean lacksFolder(String name) {
    return files.lacksFolder(name);
  }

  /** Lists the files directly in a folder of the pack. The pack's own folder is "". */
  public List<String> list(String folder) {
    return files.list(folder);
  }

  /** Lists the files at any depth of the pack's folder, apart from those in hidden folders. */
  public List<String> listAll() {
    return files.listAll();
  }

  /** Makes that text the file's content, unless the pack has such a file of its own. */
  public void supply(String name, Supplier<String> text) {
    if (!files.exists(name)) {
      texts.put(name, text.get());
    }
  }

  public Field json(String name) {
    return Field.root(files.describe(name), texts.computeIfAbsent(name, files::read));
  }

  SortedMap<String, String> sha256ByName() {
    SortedMap<String, String> digests = new TreeMap<>();
    texts.forEach((name, text) -> digests.put(name, Sha256.hex(text.getBytes(UTF_8))));
    data.forEach((name, file) -> digests.put(name, file.sha256()));
    return digests;
  }

  Snapshot snapshot() {
    return new Snapshot(
        files.describe(""), location(), texts, data, files.changes(), files.showsEveryLog());
  }
}
