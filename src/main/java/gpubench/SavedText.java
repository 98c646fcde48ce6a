package gpubench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Text as the same string, however an editor saved it. */
public final class SavedText {
  private SavedText() {}

  /** From UTF-8, or UTF-16 with a byte-order mark. */
  public static String decode(byte[] bytes) throws CharacterCodingException {
    // Neither byte of a UTF-16 byte-order mark occurs in UTF-8.
    boolean utf16 = bytes.length > 0 && (bytes[0] == (byte) 0xff || bytes[0] == (byte) 0xfe);
    return normalized(
        (utf16 ? UTF_16 : UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
  }

  /** For files whose comments may be in a one-byte encoding. */
  public static String decodeOrLatin1(byte[] bytes) {
    try {
      return decode(bytes);
    } catch (CharacterCodingException e) {
      return normalized(new String(bytes, ISO_8859_1));
    }
  }

  private static String normalized(String text) {
    return text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n").stripTrailing() + "\n";
  }
}
