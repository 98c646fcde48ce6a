package gpubench.cli.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** This process's command line as bytes, which Java has not yet decoded by the locale. */
final class RawCommandLine {
  // The sizes that the user gave may be all that lets Java start under a ulimit.
  private static final String KEPT_OPTION =
      "-(Xm[sx]|Xss|D|XX:(CompressedClassSpaceSize|ReservedCodeCacheSize|MaxMetaspaceSize"
          + "|MaxRAMPercentage|ActiveProcessorCount)=)\\p{Print}+|-XX:\\+UseSerialGC";

  /** One character for each byte. */
  private final List<String> words;

  RawCommandLine(byte[] nulTerminated) {
    String[] parts = new String(nulTerminated, ISO_8859_1).split("\0", -1);
    words = Arrays.asList(parts).subList(0, parts.length - 1);
  }

  static RawCommandLine ofThisProcess() {
    return new RawCommandLine(read("/proc/self/cmdline"));
  }

  /**
   * The program's arguments read as UTF-8, if they, the variables or the working folder hold
   * accents that this JVM's locale would garble. A bare pod's locale is ASCII.
   */
  Optional<List<String>> garbledArguments(int count) {
    if ("UTF-8".equals(System.getProperty("sun.jnu.encoding")) || words.size() <= count) {
      return Optional.empty();
    }
    String everything =
        words + new String(read("/proc/self/environ"), ISO_8859_1) + System.getProperty("user.dir");
    return US_ASCII.newEncoder().canEncode(everything) ? Optional.empty() : lastAsUtf8(count);
  }

  /** Nothing where the bytes are in some other encoding, which is then the locale's business. */
  Optional<List<String>> lastAsUtf8(int count) {
    List<String> arguments = new ArrayList<>();
    try {
      for (String word : words.subList(words.size() - count, words.size())) {
        arguments.add(UTF_8.newDecoder().decode(ISO_8859_1.encode(word)).toString());
      }
    } catch (CharacterCodingException notUtf8) {
      return Optional.empty();
    }
    return Optional.of(arguments);
  }

  /** The memory limits and properties before the program's {@code count} arguments. */
  List<String> javaOptions(int count) {
    return words.stream()
        .limit(Math.max(0, words.size() - count))
        .filter(word -> word.matches(KEPT_OPTION))
        .collect(Collectors.toList());
  }

  private static byte[] read(String file) {
    try {
      return Files.readAllBytes(Paths.get(file));
    } catch (IOException noProc) {
      return new byte[0];
    }
  }
}
