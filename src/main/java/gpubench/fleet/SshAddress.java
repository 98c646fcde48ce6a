package gpubench.fleet;

import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How ssh reaches a host. A null user or port is left to ssh's configuration. */
public record SshAddress(
    @Nullable String user, String host, @Nullable Integer port, List<String> keys) {
  // A user or host that matches these cannot pass for an option, or break out of a ProxyCommand.
  private static final Pattern USER = Pattern.compile("\\w[\\w.@+-]*");
  private static final Pattern HOST =
      Pattern.compile("\\w[\\w.-]*|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*");

  public SshAddress {
    if (user != null && !USER.matcher(user).matches()) {
      throw Text.invalid("the user", user, "a login name");
    }
    if (!HOST.matcher(host).matches()) {
      throw Text.invalid(
          "the host", host, "a name, an address or an alias from the SSH configuration");
    }
  }

  /** Parses {@code host} or {@code user@host}. */
  static SshAddress of(String destination, @Nullable Integer port, List<String> keys) {
    int at = destination.lastIndexOf('@');
    return new SshAddress(
        at < 0 ? null : destination.substring(0, at),
        destination.substring(at + 1).replaceFirst("^\\[(.*)]$", "$1"),
        port,
        keys);
  }

  /** Returns ssh's arguments, with the host last. */
  List<String> arguments() {
    List<String> arguments = new ArrayList<>();
    if (user != null) {
      arguments.addAll(List.of("-l", user));
    }
    if (port != null) {
      arguments.addAll(List.of("-p", port.toString()));
    }
    keys.forEach(key -> arguments.addAll(List.of("-i", key)));
    arguments.addAll(List.of("--", host));
    return arguments;
  }

  String defaultLabel() {
    return port == null || port == 22 ? host : host + "-" + port;
  }
}
