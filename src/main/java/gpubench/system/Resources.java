package gpubench.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Files that the jar embeds. */
public final class Resources {
  private Resources() {}

  /** A name with no leading slash lies beside the class. */
  public static String text(Class<?> owner, String name) {
    return Uncheck.get(() -> IOUtils.toString(owner.getResource(name), UTF_8));
  }
}
