package gpubench.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.XmlStreamReader;

/** Reads text files. */
public final class SavedText {
  private SavedText() {}

  /**
   * Decodes a user's file to the same string, however an editor saved it. The encoding is UTF-8, or
   * what a byte-order mark names. An invalid byte, as in an old source's comments, becomes U+FFFD.
   * Every line ends in LF, and blank lines at the end are removed.
   */
  public static String decode(byte[] bytes) {
    XmlStreamReader.Builder reader = XmlStreamReader.builder().setByteArray(bytes);
    String text = Uncheck.get(() -> reader.get().readAllAsString());
    return text.replaceAll("\r\n?", "\n").stripTrailing() + "\n";
  }

  /** Reads a file in the jar. A name with no leading slash lies in the package of the class. */
  public static String ofResource(Class<?> owner, String name) {
    return Uncheck.get(() -> IOUtils.toString(owner.getResource(name), UTF_8));
  }
}
