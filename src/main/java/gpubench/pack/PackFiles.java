package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import gpubench.device.Source;
import gpubench.pack.recipe.Storage;
import gpubench.system.Folders;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.FileTrouble;
import gpubench.text.SavedText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestInputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Where a pack's files come from: a folder, the jar, or a {@link Snapshot} in memory. A text file
 * reads the same whichever encoding and line ends an editor gave it.
 */
sealed interface PackFiles {
  int MAX_BYTES = 16 << 20;

  InputStream open(String name) throws IOException;

  /** Returns the file's name as errors should show it. */
  String describe(String name);

  boolean exists(String name);

  /** Returns the folder in which the pack's commands start. */
  default URI location() {
    return Path.of("").toUri();
  }

  /** Returns the values that --set has changed. */
  default String changes() {
    return "";
  }

  default boolean showsEveryLog() {
    return false;
  }

  default boolean lacksFolder(String name) {
    return false;
  }

  /** Lists the files directly in a folder of the pack. */
  default List<String> list(String folder) {
    return List.of();
  }

  /** Lists the files at any depth of the pack's folder, apart from those in hidden folders. */
  default List<String> listAll() {
    return List.of();
  }

  /** Returns the size and digest of a binary file, which may be of any size. */
  default Storage.DataFile data(String name) {
    throw new BadInputException(describe(name) + " cannot be read as data.");
  }

  default Field json(String name) {
    return Field.root(describe(name), read(name));
  }

  default String read(String name) {
    try (InputStream stream = open(name)) {
      byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadInputException(
            describe(name) + " is over the limit of 16 MiB for a pack's file. Shorten it.");
      }
      return SavedText.decode(bytes);
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  default BenchException unreadable(String name, IOException cause) {
    String action = "cannot read " + describe(name);
    return cause instanceof NoSuchFileException && !name.equals(Packs.MANIFEST)
        ? new BadInputException(action, cause, "Restore it, or correct its name in pack.json.")
        : new BadInputException(FileTrouble.explain(action, cause) + " The pack needs it.");
  }

  /** A folder on disk. */
  record Folder(Path folder) implements PackFiles {
    @Override
    public InputStream open(String name) throws IOException {
      Path file = fileNamed(name);
      // Reading a pipe or a device might never end.
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new BadInputException(describe(name) + " is not a plain file. Put one in its place.");
      }
      if (Source.isOutside(name)) {
        if (!SourceFiles.SOURCE_NAME.matcher(file.toRealPath().toString()).matches()) {
          throw new BadInputException(
              "%s is a link to a file that is not named like source code. Put a copy of the source"
                  + " in its place.",
              describe(name));
        }
      } else if (!name.equals(Packs.MANIFEST)
          && !file.toRealPath().startsWith(folder.toRealPath())) {
        throw new BadInputException(
            "%s is a link that leads out of the pack's folder. Put a copy of the file in its"
                + " place.",
            describe(name));
      }
      return Files.newInputStream(file);
    }

    @Override
    public String describe(String name) {
      return folder + "/" + name;
    }

    @Override
    public boolean exists(String name) {
      return Files.isRegularFile(fileNamed(name));
    }

    @Override
    public URI location() {
      return folder.toUri();
    }

    @Override
    public boolean lacksFolder(String name) {
      return !Files.isDirectory(fileNamed(name));
    }

    @Override
    public List<String> list(String inner) {
      return Folders.list(fileNamed(inner), "*").stream()
          .filter(Files::isRegularFile)
          .map(file -> fileNamed(inner).toUri().relativize(file.toUri()).getPath())
          .map(name -> SourceFiles.normalized(inner + "/" + name))
          .toList();
    }

    @Override
    public List<String> listAll() {
      List<String> names = new ArrayList<>();
      Deque<Path> unlisted = new ArrayDeque<>(List.of(folder));
      while (!unlisted.isEmpty()) {
        for (Path entry : Folders.list(unlisted.remove(), "[!.]*")) {
          if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
            unlisted.add(entry);
          } else if (Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS)) {
            names.add(folder.toUri().relativize(entry.toUri()).getPath());
          }
        }
      }
      return names;
    }

    @Override
    public Storage.DataFile data(String name) {
      try (DigestInputStream stream = new DigestInputStream(open(name), Sha256.start())) {
        long bytes = stream.transferTo(OutputStream.nullOutputStream());
        String sha256 = HexFormat.of().formatHex(stream.getMessageDigest().digest());
        return new Storage.DataFile(fileNamed(name).toUri(), bytes, sha256);
      } catch (IOException e) {
        throw unreadable(name, e);
      }
    }

    // A path made from a string would be encoded by the locale, but one from a URI is UTF-8.
    private Path fileNamed(String name) {
      String encoded = URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/");
      return Path.of(URI.create(folder.toUri() + encoded));
    }
  }

  /** A folder of the repository, as the jar embeds it. */
  record Embedded(String folder) implements PackFiles {
    @Override
    public InputStream open(String name) throws IOException {
      InputStream stream = PackFiles.class.getResourceAsStream("/gpubench/" + folder + "/" + name);
      if (stream == null) {
        throw new NoSuchFileException(name);
      }
      return stream;
    }

    @Override
    public String describe(String name) {
      return "built-in " + folder + "/" + name;
    }

    @Override
    public boolean exists(String name) {
      return !Source.isOutside(name)
          && PackFiles.class.getResource("/gpubench/" + folder + "/" + name) != null;
    }
  }

  /**
   * A pack's files as they were read. It is sent to the child JVM, which makes the same pack from
   * it even if the folder has been edited since.
   *
   * @param prefix what errors put before a file's name
   * @param changes the parameters that --set has changed, or ""
   * @param showsEveryLog whether errors may quote the compiler on sources from outside the folder
   */
  record Snapshot(
      String prefix,
      URI location,
      Map<String, String> texts,
      Map<String, Storage.DataFile> dataFiles,
      String changes,
      boolean showsEveryLog)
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
    public List<String> listAll() {
      return List.copyOf(texts.keySet());
    }

    @Override
    public Storage.DataFile data(String name) {
      return requireNonNull(dataFiles.get(name));
    }
  }
}
