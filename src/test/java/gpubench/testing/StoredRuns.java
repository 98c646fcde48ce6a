package gpubench.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.stored.ResultReader;
import gpubench.results.stored.Runs;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A real run's folder from the test resources, and ways to make altered copies of it. */
public final class StoredRuns {
  public static final Path REAL =
      Folders.list(Path.of("src/test/resources/stored/schema-1").toAbsolutePath(), "results-*")
          .getFirst();

  private StoredRuns() {}

  public static ObjectNode json() {
    try {
      return (ObjectNode) Json.parse(Files.readString(REAL.resolve("result.json")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path copy(Path parent) throws IOException {
    return TestPacks.copy(REAL, parent.resolve(REAL.getFileName()));
  }

  /** Sets the value at each JSON pointer, in place. A null value removes the field. */
  public static ObjectNode with(ObjectNode json, Object... pointersAndValues) {
    for (int i = 0; i < pointersAndValues.length; i += 2) {
      String pointer = (String) pointersAndValues[i];
      int last = pointer.lastIndexOf('/');
      ObjectNode parent = last == 0 ? json : json.withObject(pointer.substring(0, last));
      parent.set(pointer.substring(last + 1), Json.tree(pointersAndValues[i + 1]));
      parent.removeNulls();
    }
    return json;
  }

  /** Returns the run with no warnings, and with that raw rate and an interval of 0.1%. */
  public static ObjectNode steady(String label, double rate) {
    return with(
        json(),
        "/label",
        label,
        "/warnings",
        List.of(),
        "/raw/mhash_per_s",
        rate,
        "/raw/statistics/ci95_relative",
        0.001,
        "/raw/statistics/p5_mhash_per_s",
        rate * 0.999,
        "/raw/statistics/p95_mhash_per_s",
        rate * 1.001);
  }

  public static Runs.LoadedRun loaded(ObjectNode json) {
    return new Runs.LoadedRun(
        json.get("label").asText() + ".json", ResultReader.of(json.deepCopy(), "test"));
  }

  public static Path zip(Path file, Map<String, byte[]> entries) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return file;
  }

  /** Returns the real run's files as entries for {@link #zip}, with the prefix before each name. */
  public static Map<String, byte[]> entries(String prefix) throws IOException {
    Map<String, byte[]> entries = new TreeMap<>();
    for (Path file : Folders.list(REAL, "*")) {
      entries.put(prefix + file.getFileName(), Files.readAllBytes(file));
    }
    return entries;
  }
}
