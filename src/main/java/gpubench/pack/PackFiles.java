package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Where a pack's files lie. Text comes back the same however an editor saved it. */
sealed interface PackFiles {
  int MAX_BYTES = 16 << 20;

  InputStream open(String name) throws IOException;

  /** The file as errors name it. */
  String describe(String name);

  default String read(String name) {
    try (InputStream stream = open(name)) {
      byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw Failure.BAD_INPUT.error(
            describe(name) + " is over the limit of 16 MiB for a pack's file. Shorten it.");
      }
      return decode(bytes);
    } catch (CharacterCodingException e) {
      throw Failure.BAD_INPUT.error(describe(name) + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot read " + describe(name),
          e,
          "Restore it, or make the pack again with 'gpubench pack new'.");
    }
  }

  private static String decode(byte[] bytes) throws CharacterCodingException {
    // Neither byte of a UTF-16 byte-order mark occurs in UTF-8.
    boolean utf16 = bytes.length > 0 && (bytes[0] == (byte) 0xff || bytes[0] == (byte) 0xfe);
    String text = (utf16 ? UTF_16 : UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    return text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n").stripTrailing() + "\n";
  }

  /** A folder on disk. */
  record Folder(Path folder) implements PackFiles {
    @Override
    public InputStream open(String name) throws IOException {
      Path file = fileNamed(name);
      // Reading a pipe or a device might never end.
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw Failure.BAD_INPUT.error(
            describe(name) + " is not a plain file. Put one in its place.");
      }
      if (!name.equals(PackReader.MANIFEST) && !file.toRealPath().startsWith(folder.toRealPath())) {
        throw Failure.BAD_INPUT.error(
            describe(name)
                + " is a link that leads out of the pack's folder. Put a copy of the file in its"
                + " place.");
      }
      return Files.newInputStream(file);
    }

    @Override
    public String describe(String name) {
      return folder + "/" + name;
    }

    // A URI gives the name's UTF-8 bytes, where a string would be encoded by the locale.
    private Path fileNamed(String name) {
      return Path.of(
          URI.create(
              folder.toUri()
                  + URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/")));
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
  }
}
