package gpubench.family;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.system.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.bouncycastle.util.Pack;

/**
 * Computes one Argon2 hash on one core, by the sections of RFC 9106. Users choose their parameters
 * by its time, so it must keep up with libargon2. Bouncy Castle's Argon2 takes four times as long.
 */
final class Argon2Function {
  static final int BLOCK_BYTES = 1024;
  static final int SLICES = 4;

  private static final int VERSION = 0x13;
  private static final int BLOCK_WORDS = BLOCK_BYTES / Long.BYTES;
  private static final int DIGEST_BYTES = 64;
  private static final long LOW_HALF = 0xffffffffL;

  private final Argon2 cost;
  private final int memoryKib;
  private final int segmentBlocks;
  private final int laneBlocks;
  private final MemorySegment memory;
  private final long[] sum = new long[BLOCK_WORDS];
  private final long[] mixed = new long[BLOCK_WORDS];

  private Argon2Function(Argon2 cost, int memoryKib, Arena arena) {
    this.cost = cost;
    this.memoryKib = memoryKib;
    segmentBlocks = memoryKib / SLICES / cost.lanes();
    laneBlocks = SLICES * segmentBlocks;
    memory = arena.allocate((long) laneBlocks * cost.lanes() * BLOCK_BYTES, Long.BYTES);
  }

  /** {@code memoryKib} takes the place of the memory in {@code cost}. */
  static byte[] hash(Argon2 cost, int memoryKib, byte[] password, byte[] salt, int length) {
    // On the heap, collecting the memory would take half as long again as the hash.
    try (Arena arena = Arena.ofConfined()) {
      return new Argon2Function(cost, memoryKib, arena).hash(password, salt, length);
    }
  }

  /** Section 3.2, with no secret and no associated data. */
  private byte[] hash(byte[] password, byte[] salt, int length) {
    byte[] parameters =
        Words.bytes(cost.lanes(), length, memoryKib, cost.passes(), VERSION, cost.type().number);
    byte[] seed =
        Blake2b.hash(
            DIGEST_BYTES,
            parameters,
            Words.bytes(password.length),
            password,
            Words.bytes(salt.length),
            salt,
            Words.bytes(0, 0));
    for (int lane = 0; lane < cost.lanes(); lane++) {
      for (int column = 0; column < 2; column++) {
        byte[] bytes = longHash(BLOCK_BYTES, seed, Words.bytes(column, lane));
        Pack.littleEndianToLong(bytes, 0, sum);
        write(sum, lane * laneBlocks + column);
      }
    }
    for (int pass = 0; pass < cost.passes(); pass++) {
      for (int slice = 0; slice < SLICES; slice++) {
        for (int lane = 0; lane < cost.lanes(); lane++) {
          fillSegment(pass, slice, lane);
        }
      }
    }
    long[] lastColumn = new long[BLOCK_WORDS];
    for (int lane = 1; lane <= cost.lanes(); lane++) {
      read(lane * laneBlocks - 1, sum);
      xor(lastColumn, sum);
    }
    return longHash(length, Pack.longToLittleEndian(lastColumn), new byte[0]);
  }

  private void fillSegment(int pass, int slice, int lane) {
    boolean independentOfTheData =
        cost.type() == Argon2.Type.I
            || (cost.type() == Argon2.Type.ID && pass == 0 && slice < SLICES / 2);
    long[] addresses = null;
    int firstIndex = pass == 0 && slice == 0 ? 2 : 0;
    int segmentStart = lane * laneBlocks + slice * segmentBlocks;
    long[] latest = new long[BLOCK_WORDS];
    read(
        lane * laneBlocks + Math.floorMod(slice * segmentBlocks + firstIndex - 1, laneBlocks),
        latest);
    for (int index = firstIndex; index < segmentBlocks; index++) {
      long random = latest[0];
      if (independentOfTheData) {
        if (addresses == null || index % BLOCK_WORDS == 0) {
          addresses = addressBlock(pass, slice, lane, index / BLOCK_WORDS + 1);
        }
        random = addresses[index % BLOCK_WORDS];
      }
      read(referenceBlock(pass, slice, lane, index, random), sum);
      xor(sum, latest);
      // The memory starts as zeros, so the first pass can add to it as the later ones do.
      read(segmentStart + index, latest);
      addCompressedSum(latest);
      write(latest, segmentStart + index);
    }
  }

  /**
   * Returns 128 pseudo-random numbers, each of which chooses the reference block for one new block.
   * They do not depend on the password (RFC 9106, section 3.4.1.2).
   */
  private long[] addressBlock(int pass, int slice, int lane, int counter) {
    long blocks = (long) laneBlocks * cost.lanes();
    long[] input = {pass, lane, slice, blocks, cost.passes(), cost.type().number, counter};
    long[] block = Arrays.copyOf(input, BLOCK_WORDS);
    for (int time = 0; time < 2; time++) {
      System.arraycopy(block, 0, sum, 0, BLOCK_WORDS);
      Arrays.fill(block, 0);
      addCompressedSum(block);
    }
    return block;
  }

  /** Section 3.4.2: chooses among the finished blocks, and favours the latest. */
  private int referenceBlock(int pass, int slice, int lane, int index, long random) {
    int referenceLane = pass == 0 && slice == 0 ? lane : (int) ((random >>> 32) % cost.lanes());
    long candidates = (long) (pass == 0 ? slice : SLICES - 1) * segmentBlocks;
    if (referenceLane == lane) {
      candidates += index - 1;
    } else if (index == 0) {
      candidates--;
    }
    long squared = ((random & LOW_HALF) * (random & LOW_HALF)) >>> 32;
    long oldest = pass == 0 ? 0 : (slice + 1L) * segmentBlocks;
    long column = oldest + candidates - 1 - ((candidates * squared) >>> 32);
    return referenceLane * laneBlocks + (int) (column % laneBlocks);
  }

  private static void xor(long[] target, long[] other) {
    for (int i = 0; i < BLOCK_WORDS; i++) {
      target[i] ^= other[i];
    }
  }

  /** Section 3.5: compresses {@link #sum}, and XORs the result into a block. */
  private void addCompressedSum(long[] target) {
    System.arraycopy(sum, 0, mixed, 0, BLOCK_WORDS);
    for (int row = 0; row < 8; row++) {
      permute(mixed, 16 * row, 2);
    }
    for (int column = 0; column < 8; column++) {
      permute(mixed, 2 * column, 16);
    }
    for (int i = 0; i < BLOCK_WORDS; i++) {
      target[i] ^= sum[i] ^ mixed[i];
    }
  }

  /** Section 3.6: one round of BLAKE2b over eight pairs of words, which lie {@code gap} apart. */
  private static void permute(long[] v, int at, int gap) {
    mix(v, at, at + 2 * gap, at + 4 * gap, at + 6 * gap);
    mix(v, at + 1, at + 2 * gap + 1, at + 4 * gap + 1, at + 6 * gap + 1);
    mix(v, at + gap, at + 3 * gap, at + 5 * gap, at + 7 * gap);
    mix(v, at + gap + 1, at + 3 * gap + 1, at + 5 * gap + 1, at + 7 * gap + 1);
    mix(v, at, at + 2 * gap + 1, at + 5 * gap, at + 7 * gap + 1);
    mix(v, at + 1, at + 3 * gap, at + 5 * gap + 1, at + 6 * gap);
    mix(v, at + gap, at + 3 * gap + 1, at + 4 * gap, at + 6 * gap + 1);
    mix(v, at + gap + 1, at + 2 * gap, at + 4 * gap + 1, at + 7 * gap);
  }

  private static void mix(long[] v, int atA, int atB, int atC, int atD) {
    long a = add(v[atA], v[atB]);
    long d = Long.rotateRight(v[atD] ^ a, 32);
    long c = add(v[atC], d);
    long b = Long.rotateRight(v[atB] ^ c, 24);
    a = add(a, b);
    d = Long.rotateRight(d ^ a, 16);
    c = add(c, d);
    v[atA] = a;
    v[atB] = Long.rotateRight(b ^ c, 63);
    v[atC] = c;
    v[atD] = d;
  }

  /** Argon2's addition, which also adds twice the product of the low halves. */
  private static long add(long x, long y) {
    return x + y + 2 * (x & LOW_HALF) * (y & LOW_HALF);
  }

  /** Section 3.3: a hash of any length. */
  private static byte[] longHash(int length, byte[] first, byte[] second) {
    byte[] digest =
        Blake2b.hash(Math.min(length, DIGEST_BYTES), Words.bytes(length), first, second);
    byte[] hash = new byte[length];
    int done = 0;
    while (length - done > DIGEST_BYTES) {
      System.arraycopy(digest, 0, hash, done, DIGEST_BYTES / 2);
      done += DIGEST_BYTES / 2;
      digest = Blake2b.hash(Math.min(length - done, DIGEST_BYTES), digest);
    }
    System.arraycopy(digest, 0, hash, done, digest.length);
    return hash;
  }

  private void read(int block, long[] words) {
    MemorySegment.copy(memory, JAVA_LONG, (long) block * BLOCK_BYTES, words, 0, BLOCK_WORDS);
  }

  private void write(long[] words, int block) {
    MemorySegment.copy(words, 0, memory, JAVA_LONG, (long) block * BLOCK_BYTES, BLOCK_WORDS);
  }
}
