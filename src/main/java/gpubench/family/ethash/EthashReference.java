package gpubench.family.ethash;

import gpubench.system.Words;
import java.util.Arrays;

/** Ethash on the CPU, written for plainness. */
final class EthashReference extends LightReference {
  EthashReference(Ethash algorithm) {
    super(algorithm);
  }

  @Override
  protected int[] hash(int[] headerAndNonce, int pages) {
    int[] seed = Keccak.hash512(headerAndNonce);
    int[] mix = Words.joined(seed, seed);
    for (int i = 0; i < EpochAlgorithm.READS_PER_HASH; i++) {
      int[] page =
          items(2 * Integer.remainderUnsigned(fnv1(i ^ seed[0], mix[i % mix.length]), pages), 2);
      Arrays.setAll(mix, k -> fnv1(mix[k], page[k]));
    }
    int[] digest = digest(mix);
    return Words.joined(Keccak.hash256(Words.joined(seed, digest)), digest);
  }
}
