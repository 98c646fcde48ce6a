package gpubench.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * OpenSSH servers on loopback, each with a home folder of its own, and a client configuration for
 * them all.
 */
public final class Sshd implements AutoCloseable {
  private final Path folder;
  private final Map<Integer, Server> serverByPort = new HashMap<>();

  public Sshd(Path folder) throws Exception {
    this.folder = Files.createDirectories(folder);
    Needs.daemon("sshd", "openssh-server");
    if (System.getProperty("user.name").equals("root")) {
      Files.createDirectories(Path.of("/run/sshd"));
    }
    newKey("host");
    newKey("client");
    Files.writeString(
        config(),
        "UserKnownHostsFile "
            + folder.resolve("known_hosts")
            + "\nIdentitiesOnly yes\nIdentityFile "
            + folder.resolve("client")
            + "\n");
  }

  public Path config() {
    return folder.resolve("ssh_config");
  }

  public Path home(int port) {
    return folder.resolve("home-" + port);
  }

  public static String url(int port) {
    return "ssh://127.0.0.1:" + port;
  }

  /**
   * Starts a server. {@code variables} joins the SetEnv line of its sshd_config, and {@code
   * settings} adds lines.
   */
  public int start(int port, String variables, String settings) throws Exception {
    Files.createDirectories(folder.resolve("locks-" + port));
    Path config =
        Files.writeString(
            folder.resolve("sshd-" + port),
            String.join(
                "\n",
                "ListenAddress 127.0.0.1:" + port,
                "HostKey " + folder.resolve("host"),
                "AuthorizedKeysFile " + folder.resolve("client.pub"),
                "PidFile none",
                "StrictModes no",
                "UsePAM no",
                "PasswordAuthentication no",
                "PermitUserRC no",
                "SetEnv HOME="
                    + Files.createDirectories(home(port))
                    + haste()
                    + " OCL_ICD_VENDORS="
                    + Needs.pocl()
                    // The login has a new home folder, and would compile every kernel again.
                    + " POCL_CACHE_DIR="
                    + Needs.USERS_CACHE.resolve("pocl/kcache")
                    // The servers stand for separate machines, which do not share their locks.
                    + (variables.contains("GPUBENCH_LOCK_DIR=")
                        ? ""
                        : " GPUBENCH_LOCK_DIR=" + folder.resolve("locks-" + port))
                    + " "
                    + variables,
                settings,
                ""));
    serverByPort.put(
        port,
        Server.start(
                folder.resolve("log"),
                Map.of(),
                Needs.daemon("sshd", "openssh-server"),
                "-D",
                "-e",
                "-f",
                config)
            .listeningOn(port));
    return port;
  }

  private static String haste() {
    StringBuilder variables = new StringBuilder();
    Map<String, String> haste = new HashMap<>(Cli.HASTE);
    haste.put("GPUBENCH_LAUNCH_MS", Cli.LONG_LAUNCH_MS);
    haste.forEach((name, value) -> variables.append(" " + name + "=" + value));
    return variables.toString();
  }

  public int start() throws Exception {
    return start(Server.freePort(), "", "");
  }

  /** Stops a server and its connections. Jobs that have detached from those keep running. */
  public void stop(int port) {
    Server server = serverByPort.remove(port);
    server.process().descendants().toList().forEach(ProcessHandle::destroyForcibly);
    server.close();
  }

  public void newKey(String name) throws Exception {
    Files.deleteIfExists(folder.resolve(name));
    new Cli(folder, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name).run("").expect(0);
  }

  @Override
  public void close() {
    List.copyOf(serverByPort.keySet()).forEach(this::stop);
  }
}
