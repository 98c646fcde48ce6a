package gpubench.system;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The version of this gpubench. A build from outside a git checkout has no commit. */
public record Version(
    String version, @Nullable String commit, @Nullable Boolean uncommittedChanges) {
  public static Version current() {
    Properties git = new Properties();
    try (InputStream stream = Version.class.getResourceAsStream("/gpubench/git.properties")) {
      if (stream != null) {
        git.load(stream);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Version(
        Objects.toString(Version.class.getPackage().getImplementationVersion(), "unpackaged"),
        git.getProperty("git.commit.id"),
        Optional.ofNullable(git.getProperty("git.dirty")).map(Boolean::valueOf).orElse(null));
  }
}
