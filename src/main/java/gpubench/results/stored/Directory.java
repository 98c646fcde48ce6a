package gpubench.results.stored;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A directory on a disk or inside a zip. The readers of stored folders use only this interface, so
 * they give the same answer for a folder and for a zip of it.
 */
interface Directory {
  int MAX_FILE_MIB = 64;

  /** Returns the last part of its path. */
  String name();

  /** Returns its place, as messages name it. */
  String title();

  /** Returns the sorted names of the files that lie directly in it. */
  List<String> fileNames();

  /** Returns the directories that lie directly in it, sorted by name. */
  List<Directory> subdirectories();

  /** Whether it was reached through a symbolic link in its parent. */
  default boolean isLink() {
    return false;
  }

  /** Opens a file at any depth below it. The name is relative, with slashes. */
  InputStream open(String name) throws IOException;

  /** Opens one of its own files as a zip. */
  Directory unzip(String fileName) throws IOException;
}
