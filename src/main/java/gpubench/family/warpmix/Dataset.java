package gpubench.family.warpmix;

import gpubench.system.Words;
import gpubench.system.error.Heap;
import java.nio.IntBuffer;
import java.util.stream.IntStream;

/** Computes dataset words on demand, so the host never holds a dataset. Indices are unsigned. */
sealed interface Dataset {
  int word(int index);

  int[] item(int index);

  IntBuffer cache();

  /** Each word is a formula of its index. */
  final class ClosedForm implements Dataset {
    private final int[] key;

    ClosedForm(Warpmix parameters) {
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

  /** Each item of 16 words takes eight dependent reads of the cache table. */
  final class MemoryHard implements Dataset {
    private static final int LINES_PER_CHAIN = 64;

    private final int[] key;
    private final int lines;
    private final int[] cache;

    MemoryHard(Warpmix parameters) {
      key = parameters.key();
      lines = parameters.cacheLines();
      cache = Heap.table(lines * 16, "the CPU reference's cache", "lower cache_mib");
      IntStream.range(0, lines / LINES_PER_CHAIN).parallel().forEach(this::fillChain);
    }

    @Override
    public int word(int index) {
      return item(index >>> 4)[index & 15];
    }

    @Override
    public int[] item(int index) {
      int[] x = ChaCha.state(key, index, 0, 0, 1);
      ChaCha.doubleRound(x);
      ChaCha.doubleRound(x);
      for (int r = 0; r < 8; r++) {
        xorLine(x, Words.mulhi(x[r], lines));
        ChaCha.doubleRound(x);
      }
      return x;
    }

    @Override
    public IntBuffer cache() {
      return IntBuffer.wrap(cache).asReadOnlyBuffer();
    }

    private void fillChain(int chain) {
      for (int link = 0; link < LINES_PER_CHAIN; link++) {
        int line = chain * LINES_PER_CHAIN + link;
        int[] x = ChaCha.state(key, chain, link, 0, 0);
        if (link > 0) {
          xorLine(x, line - 1);
        }
        System.arraycopy(ChaCha.core(x, 6), 0, cache, line * 16, 16);
      }
    }

    private void xorLine(int[] x, int line) {
      for (int i = 0; i < 16; i++) {
        x[i] ^= cache[line * 16 + i];
      }
    }
  }
}
