package gpubench.testing;

import gpubench.system.Progress;

/** Ignores all progress. A test overrides the method whose calls it wants to see. */
public class SilentProgress implements Progress {
  @Override
  public void note(String line) {}

  @Override
  public void detail(String line) {}

  @Override
  public void working(Activity activity) {}
}
