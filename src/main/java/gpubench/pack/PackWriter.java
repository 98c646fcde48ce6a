package gpubench.pack;

import gpubench.Failure;
import gpubench.Folders;
import gpubench.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Makes a new pack. */
public final class PackWriter {
  private PackWriter() {}

  /** Writes into a new or empty folder, so that nobody's edits are lost. */
  public static Pack write(Path folder, Family family, Choices choices) {
    PackReader.checkName(choices.name(), "the pack's name (--name)");
    if (!Folders.list(folder, "*").isEmpty()) {
      throw Failure.BAD_INPUT.error(
          folder + " is not empty. Choose a new folder, or delete this one first.");
    }
    Map<String, String> files =
        family.newFiles(
            Json.object()
                .put("format", PackReader.FORMAT)
                .put("name", choices.name())
                .put("family", family.name()),
            choices);
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, String> file : files.entrySet()) {
        Files.writeString(folder.resolve(file.getKey()), file.getValue());
      }
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot write the pack to " + folder, e, "Choose a writable folder.");
    }
    return Packs.inFolder(folder);
  }
}
