package gpubench.fleet;

import gpubench.fleet.RemoteJob.Unreachable;
import gpubench.system.Folders;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A host's shell through the system's ssh. All calls share one connection. */
final class SshConnection implements AutoCloseable {
  private static final int SSH_FAILED = 255;
  private static final int MAX_SOCKET_FOLDER = 60;

  // A new pod may get its keys just after sshd starts, but many failed logins would earn a ban.
  private static final int LOGIN_TRIES = 4;

  private static final List<String> SETTINGS =
      List.of(
          "BatchMode=yes",
          "StrictHostKeyChecking=accept-new",
          "ConnectTimeout=10",
          "ServerAliveInterval=5",
          "ServerAliveCountMax=4",
          "ForwardAgent=no",
          "ForwardX11=no",
          "ClearAllForwardings=yes",
          "PermitLocalCommand=no",
          "RemoteCommand=none",
          "LogLevel=ERROR",
          "ControlMaster=auto",
          "ControlPersist=10");

  /** How ssh reaches a host. A null user or port is left to ssh's configuration. */
  record SshAddress(@Nullable String user, String host, @Nullable Integer port, List<String> keys) {
    // A user or host that matches these cannot pass for an option, or break out of a ProxyCommand.
    private static final Pattern USER = Pattern.compile("\\w[\\w.@+-]*");
    private static final Pattern HOST =
        Pattern.compile("\\w[\\w.-]*|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*");

    SshAddress {
      if (user != null && !USER.matcher(user).matches()) {
        throw Text.invalid("the user", user, "a login name");
      }
      if (!HOST.matcher(host).matches()) {
        throw Text.invalid(
            "the host", host, "a name, an address or an alias from the SSH configuration");
      }
    }

    /** Parses {@code host} or {@code user@host}. */
    static SshAddress of(String destination, @Nullable Integer port) {
      int at = destination.lastIndexOf('@');
      String host = destination.substring(at + 1).replaceFirst("^\\[(.*)]$", "$1");
      return new SshAddress(at < 0 ? null : destination.substring(0, at), host, port, List.of());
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

  private final SshAddress address;
  private final @Nullable String config;
  private final Path sockets = socketFolder();

  SshConnection(SshAddress address, @Nullable String config) {
    this.address = address;
    this.config = config;
  }

  static void requireInstalled() {
    LocalProgram.of("ssh", "-V")
        .runOrFail("ssh does not work", "Install OpenSSH's client (apt: openssh-client).");
  }

  /** Returns the local command that runs {@link RemoteJob#BOOTSTRAP} on the host. */
  List<String> command() {
    List<String> command = ssh("-T");
    command.add("sh -c '" + RemoteJob.BOOTSTRAP + "'");
    return command;
  }

  /** Throws if the connection failed, as opposed to the script. */
  static void requireReached(LocalProgram.Ended ended) {
    if (ended.status() < 0 || ended.status() == SSH_FAILED) {
      throw diagnose(ended.errors(), ended.complaint().replaceFirst("\\.$", ""));
    }
  }

  /** Tells the cause and its cure from what ssh printed. {@code complaint} is its last lines. */
  static Unreachable diagnose(String errors, String complaint) {
    if (errors.contains("REMOTE HOST IDENTIFICATION HAS CHANGED")) {
      return new Unreachable(
          "its host key has changed. If the pod is a new one at an old address, remove the old key"
              + " with 'ssh-keygen -R'",
          1);
    }
    if (errors.contains("Host key verification failed")) {
      return new Unreachable(
          "ssh does not accept a host key on the way there. A jump host's key must be known"
              + " already, so log in once by hand",
          1);
    }
    if (errors.contains("UNPROTECTED PRIVATE KEY FILE")) {
      return new Unreachable(
          "ssh ignores your private key, because other users can read it. Run 'chmod 600' on it",
          LOGIN_TRIES);
    }
    if (errors.matches("(?si).*(bad configuration|bad owner).*")) {
      return new Unreachable(complaint, 1);
    }
    if (errors.contains("Too many authentication failures")) {
      String fix =
          "Your agent offers too many keys, so name one with -i and set 'IdentitiesOnly yes' in"
              + " the ssh configuration";
      return new Unreachable(complaint + ". " + fix, LOGIN_TRIES);
    }
    if (errors.contains("Permission denied")) {
      String fix =
          "Check the user's name, that the host has your public key, and that the private key is"
              + " in an agent or has no passphrase";
      return new Unreachable(complaint + ". " + fix, LOGIN_TRIES);
    }
    return new Unreachable(complaint, Unreachable.UNTIL_THE_WAIT_ENDS);
  }

  @Override
  public void close() {
    if (Files.exists(sockets.resolve("s"))) {
      new LocalProgram(ssh("-Oexit")).within(Duration.ofSeconds(5)).run().close();
    }
    Folders.discard(sockets);
  }

  private List<String> ssh(String mode) {
    List<String> command =
        new ArrayList<>(List.of("ssh", mode, "-S", sockets.resolve("s").toString()));
    if (config != null) {
      command.addAll(List.of("-F", config));
    }
    SETTINGS.forEach(setting -> command.addAll(List.of("-o", setting)));
    command.addAll(address.arguments());
    return command;
  }

  // A socket's path has room for about 100 bytes, and ssh expands some characters in it.
  private static Path socketFolder() {
    Path folder = Folders.temporary();
    if (folder.toString().matches("[\\w/.-]{1," + MAX_SOCKET_FOLDER + "}")) {
      return folder;
    }
    Folders.discard(folder);
    try {
      return Files.createTempDirectory(Path.of("/tmp"), "gpubench-");
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot make a folder in /tmp", e, "Set TMPDIR to a folder with a short, plain name.");
    }
  }
}
