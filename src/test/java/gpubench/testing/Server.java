package gpubench.testing;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A server that a test starts on loopback, and stops. */
public record Server(Process process, Path log) implements AutoCloseable {
  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public static Server start(Path log, Map<String, String> environment, Object... command)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().putAll(environment);
    return new Server(builder.start(), log);
  }

  /** Waits until the port takes connections. */
  public Server listeningOn(int port) throws Exception {
    return once(
        () -> {
          try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
          } catch (ConnectException e) {
            return false;
          }
        });
  }

  /** Waits until the condition holds, and fails with the server's log if it never does. */
  public Server once(Callable<Boolean> ready) throws Exception {
    for (int tries = 0; !ready.call(); tries++) {
      if (process.waitFor(50, TimeUnit.MILLISECONDS) || tries > 1200) {
        close();
        throw new AssertionError("the server did not start: " + Files.readString(log));
      }
    }
    return this;
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
