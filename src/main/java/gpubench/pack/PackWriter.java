package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.recipe.Storage;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.StoppedException;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** Writes packs to disk: a new one for 'pack new', or a copy of one that is in memory. */
public final class PackWriter {
  private PackWriter() {}

  /** Writes into a new or empty folder, so that nobody's edits are lost. */
  public static Pack write(Path folder, Family family, NewPackRequest request) {
    Pack.checkName(request.name(), "the pack's name (--name)");
    if (!Folders.list(folder, "*").isEmpty()) {
      throw new BadInputException(
          folder + " is not empty. Choose a new folder, or delete this one first.");
    }

    ObjectNode manifest = Json.object().put("format", Pack.FORMAT).put("name", request.name());
    writeFiles(folder, family.newFiles(manifest.put("family", family.name()), request));
    return Packs.inFolder(folder);
  }

  /** Stores a pack in a new folder under {@code parent}, and returns the new folder. */
  public static Path save(Pack pack, Path parent, String folderName) {
    try {
      Files.createDirectories(parent);
      Path folder = Folders.createNew(parent, folderName);
      writeFiles(folder, pack.snapshot().texts());
      for (Map.Entry<String, Storage.DataFile> file : pack.snapshot().dataFiles().entrySet()) {
        Path copy = folder.resolve(file.getKey());
        Files.createDirectories(copy.resolveSibling(""));
        Files.copy(Path.of(file.getValue().file()), copy, StandardCopyOption.REPLACE_EXISTING);
      }
      return folder;
    } catch (IOException e) {
      throw new StoppedException(
          "cannot write the pack under " + parent, e, "Give --out another folder.");
    }
  }

  private static void writeFiles(Path folder, Map<String, String> files) {
    try {
      for (Map.Entry<String, String> file : files.entrySet()) {
        Path path = folder.resolve(file.getKey());
        Files.createDirectories(path.resolveSibling(""));
        Files.writeString(path, file.getValue());
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot write the pack to " + folder, e, "Choose another folder.");
    }
  }
}
