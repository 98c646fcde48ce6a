package gpubench.child.task;

import gpubench.pack.Pack;

/** Sets how many millionths of the dataset the pack's partial kernel is given. */
public record StorePart(Pack pack, int ppm) implements Task.Action {
  @Override
  public void perform(DeviceContext context) {
    context.loaded(pack).setup().store(ppm);
  }
}
