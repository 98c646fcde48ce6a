package gpubench.text;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import org.apache.commons.io.input.XmlStreamReader;

/** Text as the same string, however an editor saved it. */
public final class SavedText {
  private SavedText() {}

  /**
   * Reads UTF-8, or what a byte-order mark names. A stray byte, as in an old source's comments,
   * becomes U+FFFD. Lines end in LF, and the text in exactly one.
   */
  public static String decode(byte[] bytes) {
    try (Reader reader = XmlStreamReader.builder().setByteArray(bytes).get()) {
      return reader.readAllAsString().replaceAll("\r\n?", "\n").stripTrailing() + "\n";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
