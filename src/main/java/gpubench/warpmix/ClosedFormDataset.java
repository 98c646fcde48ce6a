package gpubench.warpmix;

import java.nio.IntBuffer;

/** Each word is a formula of its index. */
final class ClosedFormDataset implements Dataset {
  private final int[] key;

  ClosedFormDataset(Parameters parameters) {
    key = parameters.key();
  }

  @Override
  public int word(int index) {
    return mix(mix(index ^ key[0]) + key[1]);
  }

  @Override
  public IntBuffer cache() {
    return IntBuffer.allocate(0);
  }

  private static int mix(int input) {
    int h = (input ^ (input >>> 16)) * 0x85ebca6b;
    h = (h ^ (h >>> 13)) * 0xc2b2ae35;
    return h ^ (h >>> 16);
  }
}
