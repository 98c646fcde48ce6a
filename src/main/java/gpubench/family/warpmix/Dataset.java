package gpubench.family.warpmix;

import java.nio.IntBuffer;

/** Computes dataset words on demand, so the host never holds a dataset. Indices are unsigned. */
sealed interface Dataset permits MemoryHardDataset, ClosedFormDataset {
  int word(int index);

  int[] item(int index);

  IntBuffer cache();
}
