package gpubench.stored;

import gpubench.Failure;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A study's folder as a whole. {@link Runs} finds the runs in it. */
public final class StoredStudy {
  public static final String PLAN = "study.json";

  private StoredStudy() {}

  /** Returns all its files, those of its runs included, if the path is a study's folder. */
  public static Optional<StoredRun> at(Path path) {
    try {
      return Files.isRegularFile(path.resolve(PLAN))
          ? Optional.of(Runs.ofFolder(path))
          : Optional.empty();
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot read " + Text.oneLine(path.toString()), e, "Copy the study again.");
    }
  }
}
