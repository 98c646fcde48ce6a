package gpubench.testing;

import gpubench.child.kernel.Watchdog.Supervisor;
import gpubench.system.Awaited;
import gpubench.system.Progress;

/** Ignores all progress. A test overrides the method whose calls it wants to see. */
public class SilentProgress implements Progress, Supervisor {
  @Override
  public void note(String line) {}

  @Override
  public void detail(String line) {}

  @Override
  public void working(Activity activity) {}

  @Override
  public void expect(Awaited awaited, int withinSeconds) {}

  @Override
  public void suspect(String hint) {}
}
