package gpubench.run.process;

import gpubench.child.Message;
import java.time.Duration;
import java.util.Optional;

/** One life of a child: a {@link ChildJvm}, or a stand-in within a test's own JVM. */
interface Child extends AutoCloseable {
  /** Sends the greeting or a call. */
  void send(Object request);

  /** Returns the next message, or empty once the time is up. */
  Optional<Message> receive(Duration patience);

  /** Returns how the child died, once its output has ended. */
  ChildDeath awaitDeath();

  /** Whether a signal has suspended the child, whose silence is then no hang. */
  boolean isSuspended();

  /** Says what is wrong with the child's temporary folder, if that may explain a failure. */
  Optional<String> faultOfTheTemporaryFolder(boolean childStopped);

  @Override
  void close();
}
