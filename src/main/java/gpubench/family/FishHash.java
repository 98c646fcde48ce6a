package gpubench.family;

import gpubench.family.ethash.CacheTable;
import gpubench.family.ethash.LightReference;
import gpubench.family.ethash.PagedAlgorithm;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.digests.Blake3Digest;

/** FishHash, Iron Fish's proof of work. Its dataset is of Ethash's kind, but never changes. */
public record FishHash(int datasetMib) implements PagedAlgorithm {
  static final int PROPER_MIB = 4608;
  private static final int STEPS = 32;

  /** Declares the one parameter. A dataset of another size than the real one is for trials. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Integer> DATASET_MIB =
        Parameter.mebibytes("dataset_mib", "the dataset's size", MAX_DATASET_MIB)
            .byDefault(PROPER_MIB);

    public Family() {
      super("fishhash", List.of("fishhash", "ethash", "common"), DATASET_MIB);
    }

    @Override
    protected FishHash algorithm(ParameterValues values) {
      return new FishHash(values.get(DATASET_MIB, PROPER_MIB));
    }
  }

  @Override
  public String summary() {
    return "fishhash, " + sizesInWords();
  }

  @Override
  public Optional<String> caveat(int mib) {
    return mib == PROPER_MIB
        ? Optional.empty()
        : Optional.of("not FishHash proper, whose dataset has " + PROPER_MIB + " MiB");
  }

  @Override
  public String identity() {
    return "fishhash";
  }

  @Override
  public CacheTable cache() {
    return new CacheTable(
        "eb0163aef2ab1c5a66310c1c14d60f4255a9b39b0edf26539844f117ad672119", 1179641);
  }

  @Override
  public int parents() {
    return 512;
  }

  @Override
  public int headerBytes() {
    return 172;
  }

  @Override
  public Reads reads() {
    return new Reads(3 * STEPS, PAGE_BYTES);
  }

  @Override
  public CpuReference newReference() {
    return new CpuReference(this);
  }

  static final class CpuReference extends LightReference {
    CpuReference(FishHash algorithm) {
      super(algorithm);
    }

    @Override
    protected int[] hash(int[] headerAndNonce, int pages) {
      // FishHash's message ends in the nonce with its most significant byte first.
      ByteBuffer message = ByteBuffer.wrap(Words.bytes(headerAndNonce));
      int nonceAt = message.capacity() - Long.BYTES;
      return hash(
          message.putLong(nonceAt, Long.reverseBytes(message.getLong(nonceAt))).array(), pages);
    }

    int[] hash(byte[] message, int pages) {
      int[] seed = blake3(message, ITEM_WORDS);
      int[] mix = Words.joined(seed, seed);
      for (int step = 0; step < STEPS; step++) {
        int[] a = page(mix[0], pages);
        int[] b = page(mix[4], pages);
        int[] c = page(mix[8], pages);
        Arrays.setAll(b, j -> fnv1(mix[j], b[j]));
        Arrays.setAll(c, j -> mix[j] ^ c[j]);
        for (int j = 0; j < mix.length; j += 2) {
          long number = pair(a, j) * pair(b, j) + pair(c, j);
          mix[j] = (int) number;
          mix[j + 1] = (int) (number >>> Integer.SIZE);
        }
      }
      return blake3(Words.bytes(Words.joined(seed, digest(mix))), 8);
    }

    private static long pair(int[] words, int low) {
      return (long) words[low + 1] << Integer.SIZE | Integer.toUnsignedLong(words[low]);
    }

    private static int[] blake3(byte[] message, int words) {
      Blake3Digest digest = new Blake3Digest();
      byte[] hash = new byte[words * Integer.BYTES];
      digest.update(message, 0, message.length);
      digest.doFinal(hash, 0, hash.length);
      return Words.of(hash);
    }
  }
}
