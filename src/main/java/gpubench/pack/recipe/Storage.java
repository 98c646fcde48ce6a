package gpubench.pack.recipe;

import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Scope.Variable;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that a recipe needs on the device.
 *
 * @param parts the most pieces into which it may be split, if the device limits a buffer's size
 * @param sha256 the digest that it must have after set-up, if the pack pins one
 */
public record Storage(
    String name, Expression bytes, Content content, int parts, @Nullable String sha256) {
  public Storage(String name, Expression bytes, Content content, int parts) {
    this(name, bytes, content, parts, null);
  }

  /** What a buffer holds before any kernel has run. */
  public sealed interface Content {}

  /** Zeros, written when the buffer is allocated. */
  public record Zeroed() implements Content {}

  /** Copies of one word, written before every launch. */
  public record Cleared(int word) implements Content {}

  /** A file of the pack. It is read only when needed, and must then still have this digest. */
  public record DataFile(URI file, long bytes, String sha256) implements Content {}

  /** A value that the host writes again whenever it changes. */
  public record Data(Value value) implements Content {}

  /** An input message for each nonce of the launch. Each byte is fixed, or a byte of the nonce. */
  public record Messages(Value message, int nonceBits) implements Content {
    private static final int FIRST_NONCE_CODE = 256;

    /** Returns each byte's value, or 256 + k for the nonce's byte k, for the device to expand. */
    public int[] codes(Scope scope) {
      byte[] blank = bytes(scope, 0);
      byte[] numbered = bytes(scope, 0x0807060504030201L);
      int[] codes = new int[blank.length];
      for (int i = 0; i < codes.length; i++) {
        codes[i] = blank[i] == numbered[i] ? blank[i] & 0xff : FIRST_NONCE_CODE + numbered[i] - 1;
      }
      return codes;
    }

    /** Whether the message only copies the nonce's bytes, so that the codes describe it. */
    public boolean onlyCopiesTheNonce(Scope scope) {
      int[] codes = codes(scope);
      for (long nonce : List.of(-1L, 0x9e3779b97f4a7c15L)) {
        byte[] actual = bytes(scope, nonce);
        for (int i = 0; i < codes.length; i++) {
          int nonceByte = codes[i] - FIRST_NONCE_CODE;
          if (actual[i] != (byte) (nonceByte < 0 ? codes[i] : nonce >>> (Byte.SIZE * nonceByte))) {
            return false;
          }
        }
      }
      return true;
    }

    private byte[] bytes(Scope scope, long nonce) {
      return message.bytes(scope.with(Variable.NONCE, nonce & (-1L >>> (Long.SIZE - nonceBits))));
    }
  }

  /** The pack's cache table, which is copied from the host or else built by a set-up kernel. */
  public record CacheTable(Algorithm algorithm, boolean copied) implements Content {}

  /** A copy of the start of another buffer, which is all that the partial kernel has of it. */
  public record StartOf(Storage whole) implements Content {}

  /** Returns a buffer for the share of this one that {@code --stored} asks for, in whole words. */
  public Storage storedPart(String partName) {
    Map<String, Expression> names = Expression.names(Set.of(Variable.STORED_PPM));
    names.put("whole", bytes);
    Expression share = Expression.parse(bytes.origin(), "whole * stored_ppm / 4000000 * 4", names);
    return new Storage(partName, share, new StartOf(this), parts);
  }

  public Storage pinnedTo(String digest) {
    return new Storage(name, bytes, content, parts, digest);
  }

  /** Returns how many pieces of that size it holds, as a kernel argument. */
  public Operand countOf(int pieceBytes) {
    var count = Expression.parse(bytes.origin(), "bytes / " + pieceBytes, Map.of("bytes", bytes));
    return new Value.Numeric(count, Integer.BYTES, Order.LITTLE);
  }

  public static Storage zeroed(String name, String bytes) {
    return new Storage(name, Expression.of(bytes), new Zeroed(), 1);
  }

  /** Returns a buffer that kernels take as kernels/common/parts.h describes. */
  public static Storage inParts(String name, Expression bytes) {
    return new Storage(name, bytes, new Zeroed(), 8);
  }

  public static Storage zeroed(String name, long bytes) {
    return new Storage(name, Expression.of(bytes), new Zeroed(), 1);
  }

  public boolean isStoredPart() {
    return content instanceof StartOf;
  }

  public boolean followsTheDataset() {
    return !isStoredPart() && Variable.anyIsTheDatasetSize(bytes.variables());
  }

  /** Whether its size depends on how the nonces are launched. */
  public boolean followsTheBatch() {
    return Stream.of(Variable.COUNT, Variable.GROUP_SIZE, Variable.NONCES_PER_THREAD)
        .anyMatch(bytes.variables()::contains);
  }

  /** Returns the variables that its size and its content depend on. */
  public Stream<Variable> variables() {
    return Stream.concat(bytes.variables().stream(), contentVariables());
  }

  public Stream<Variable> contentVariables() {
    return switch (content) {
      case Data data -> data.value().variables().stream();
      case Messages messages -> messages.message().variables().stream();
      default -> Stream.empty();
    };
  }

  /** Returns a kernel argument for each part, and one for their size. */
  public List<Operand> everyPart() {
    return Stream.<Operand>concat(
            IntStream.range(0, parts).mapToObj(part -> new Operand.Buffer(name, part)),
            Stream.of(Value.u32("part_shift")))
        .toList();
  }
}
