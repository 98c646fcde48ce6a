package gpubench.family.warpmix;

import gpubench.system.Words;
import java.nio.IntBuffer;
import java.util.stream.IntStream;

/** Each word is a formula of its index. */
final class ClosedFormDataset implements Dataset {
  private final int[] key;

  ClosedFormDataset(Parameters parameters) {
    key = parameters.key();
  }

  @Override
  public int word(int index) {
    return Words.scramble(Words.scramble(index ^ key[0]) + key[1]);
  }

  @Override
  public int[] item(int index) {
    return IntStream.range(0, 16).map(i -> word(16 * index + i)).toArray();
  }

  @Override
  public IntBuffer cache() {
    return IntBuffer.allocate(0);
  }
}
