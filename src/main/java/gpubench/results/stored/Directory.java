package gpubench.results.stored;

import gpubench.system.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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

  /** A directory on a disk. */
  record OnDisk(Path path, String name) implements Directory {
    /** Takes the name from the real path, since the given one may be "." or a link. */
    static OnDisk at(Path path) throws IOException {
      return new OnDisk(path, String.valueOf(path.toRealPath().getFileName()));
    }

    @Override
    public String title() {
      return path.toString();
    }

    @Override
    public List<String> fileNames() {
      return Folders.list(path, "*").stream()
          .filter(entry -> !Files.isDirectory(entry))
          .map(file -> String.valueOf(file.getFileName()))
          .toList();
    }

    @Override
    public List<Directory> subdirectories() {
      return Folders.list(path, "*").stream()
          .filter(Files::isDirectory)
          .<Directory>map(inner -> new OnDisk(inner, String.valueOf(inner.getFileName())))
          .toList();
    }

    @Override
    public boolean isLink() {
      return Files.isSymbolicLink(path);
    }

    @Override
    public InputStream open(String relative) throws IOException {
      Path file = path.resolve(relative);
      // Otherwise a folder that somebody sent could make an upload carry off any file.
      if (!file.toRealPath().startsWith(path.toRealPath())) {
        throw new IOException("It is a link that leads out of the folder");
      }
      return openPlainFile(file);
    }

    @Override
    public Directory unzip(String fileName) throws IOException {
      return ZipDirectory.of(requirePlain(path.resolve(fileName), Long.MAX_VALUE));
    }

    static InputStream openPlainFile(Path file) throws IOException {
      return Files.newInputStream(requirePlain(file, MAX_FILE_MIB << 20));
    }

    // Opening a named pipe would wait for ever.
    private static Path requirePlain(Path file, long maxBytes) throws IOException {
      if (!Files.isRegularFile(file) || Files.size(file) > maxBytes) {
        throw new IOException("It is not a plain file of at most " + MAX_FILE_MIB + " MiB");
      }
      return file;
    }
  }
}
