package gpubench.family.custom;

import gpubench.pack.Vectors;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Variable;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the two lanes of a pack agree on: the hash that they compute. */
record HashDescription(
    @Nullable Algorithm reference,
    int datasetMib,
    int nonceBits,
    Vectors vectors,
    Map<String, Long> parameters) {
  /** Returns a reader that knows the parameters alone. */
  ValueReader constants() {
    return ValueReader.ofParameters(parameters);
  }

  /** Returns the variables of the dataset at that size. */
  Scope at(int mib) {
    return Scope.of(vectors.header())
        .with(Variable.DATASET_MIB, mib)
        .with(Variable.STORED_PPM, Recipe.WHOLE_PPM)
        .with(
            Variable.DATASET_BYTES,
            reference == null ? (long) mib << 20 : reference.datasetBytes(mib));
  }

  /** Returns the variables that are known before any launch. */
  Variable[] sizes() {
    return datasetMib == 0
        ? new Variable[0]
        : new Variable[] {Variable.DATASET_MIB, Variable.DATASET_BYTES};
  }

  /** The lengths that a digest may have: that of a hash, and with a mix digest that of both. */
  SortedSet<Integer> hashLengths() {
    if (reference != null) {
      return new TreeSet<>(
          List.of(reference.hashBytes(), reference.hashBytes() + reference.mixBytes()));
    }
    SortedSet<Integer> lengths = vectors.answerLengths();
    if (vectors.mixAt() > 0) {
      lengths.add(vectors.mixAt());
    }
    return lengths;
  }

  /** A launch with values as large as they get, to try expressions on before a device is rented. */
  Scope trial(int mib, int batch, int targetBytes) {
    long last = Vectors.lastNonce(nonceBits);
    boolean reachesTheEnd =
        vectors.warps().stream().anyMatch(warp -> warp.start() == (last & -Reference.WARP));
    return at(mib)
        .with(Variable.NONCE, last - batch + 1 - (reachesTheEnd ? 0 : Reference.WARP))
        .with(Variable.COUNT, batch)
        .with(Variable.FIRST, 0)
        .with(
            Variable.TARGET,
            BigInteger.ONE.shiftLeft(Byte.SIZE * targetBytes).subtract(BigInteger.TWO));
  }
}
