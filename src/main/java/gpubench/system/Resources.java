package gpubench.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Files that the jar embeds. */
public final class Resources {
  private Resources() {}

  /** A name with no leading slash lies beside the class. */
  public static String text(Class<?> owner, String name) {
    try (InputStream stream = requireNonNull(owner.getResourceAsStream(name), name)) {
      return new String(stream.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
