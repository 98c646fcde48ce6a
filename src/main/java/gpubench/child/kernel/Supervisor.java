package gpubench.child.kernel;

import gpubench.system.Awaited;

/** The parent process, as the child sees it: it ends a child that hangs, and explains a crash. */
public interface Supervisor {
  /** Sets the deadline. A longer time without a progress report then counts as a hang. */
  void expect(Awaited awaited, int withinSeconds);

  /** Sets the hint to show if the child now crashes or hangs, such as which kernel is running. */
  void suspect(String hint);
}
