package gpubench.fleet;

import gpubench.system.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** A .tar.gz that hosts keep under its checksum. A pack's has the {@code flag} that names it. */
record Archive(String flag, String sha256, long neededKib) {
  /** Moves the archive into the folder. */
  static Archive of(String flag, Path file, Path folder) throws IOException {
    long unpacked;
    try (DigestInputStream packed =
            new DigestInputStream(Files.newInputStream(file), Sha256.start());
        InputStream content = new GZIPInputStream(packed, 1 << 16)) {
      unpacked = content.transferTo(OutputStream.nullOutputStream());
      packed.transferTo(OutputStream.nullOutputStream());
      Archive archive =
          new Archive(
              flag,
              HexFormat.of().formatHex(packed.getMessageDigest().digest()),
              (Files.size(file) + unpacked) >> 10);
      Files.move(file, archive.in(folder), StandardCopyOption.REPLACE_EXISTING);
      return archive;
    }
  }

  Path in(Path folder) {
    return folder.resolve(sha256 + ".tar.gz");
  }
}
