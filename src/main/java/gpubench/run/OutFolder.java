package gpubench.run;

import gpubench.results.stored.FolderSearch;
import java.nio.file.Path;

/** The folder that --out names. */
public final class OutFolder {
  private OutFolder() {}

  /** Makes it if need be, and finds out before anything is measured what would fail afterwards. */
  public static void requireUsable(Path out) {
    FolderSearch.requireOutsideStoredFolders(out);
    new ResultsFile(out).requireWritable();
  }
}
