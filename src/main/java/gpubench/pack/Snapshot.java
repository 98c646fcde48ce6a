package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import gpubench.pack.recipe.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;

/**
 * A pack's files as they were read. It is sent to the child JVM, which makes the same pack from it
 * even if the folder has been edited since.
 *
 * @param prefix what errors put before a file's name
 * @param changes the parameters that --set has changed, or ""
 */
record Snapshot(
    String prefix,
    URI location,
    Map<String, String> texts,
    Map<String, Storage.DataFile> dataFiles,
    String changes)
    implements PackFiles {
  @Override
  public InputStream open(String name) throws IOException {
    if (!texts.containsKey(name)) {
      throw new NoSuchFileException(name);
    }
    return new ByteArrayInputStream(requireNonNull(texts.get(name)).getBytes(UTF_8));
  }

  @Override
  public String describe(String name) {
    return prefix + name;
  }

  @Override
  public boolean exists(String name) {
    return texts.containsKey(name) || dataFiles.containsKey(name);
  }

  @Override
  public List<String> list(String folder) {
    return texts.keySet().stream()
        .filter(name -> name.substring(0, Math.max(0, name.lastIndexOf('/'))).equals(folder))
        .toList();
  }

  @Override
  public Storage.DataFile data(String name) {
    return requireNonNull(dataFiles.get(name));
  }
}
