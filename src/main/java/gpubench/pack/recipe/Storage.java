package gpubench.pack.recipe;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A buffer. One with several {@code parts} is split where a device limits a buffer's size. */
public record Storage(String name, Expression bytes, Content content, int parts) {
  /** What a buffer holds before any kernel has run. */
  public sealed interface Content {}

  /** Zeros, once. */
  public record Zeroed() implements Content {}

  /** That word all over, before every launch. */
  public record Cleared(int word) implements Content {}

  /** A file of the pack. It is read only when needed, and must then still have this digest. */
  public record DataFile(URI file, long bytes, String sha256) implements Content {}

  /** Written again whenever it changes. */
  public record Data(Value value) implements Content {}

  /** One message for each nonce of the launch. */
  public record Messages(Template template) implements Content {}

  /** An algorithm's cache: copied from the host, or else built by a set-up kernel. */
  public record CacheTable(Algorithm algorithm, boolean copied) implements Content {}

  /** A copy of the start of another buffer, which is all that the partial kernel has of it. */
  public record StartOf(Storage whole) implements Content {}

  /** Returns a buffer for the share of this one that {@code --stored} asks for, in whole words. */
  public Storage storedPart(String partName) {
    Map<String, Expression> names = Expression.names(Set.of(Variable.STORED_PPM));
    names.put("whole", bytes);
    return new Storage(
        partName,
        Expression.parse(bytes.origin(), "whole * stored_ppm / 4000000 * 4", names),
        new StartOf(this),
        parts);
  }

  /** Returns how many pieces of that size it holds, as a kernel argument. */
  public Operand countOf(int pieceBytes) {
    return new Value.Numeric(
        Expression.parse(bytes.origin(), "bytes / " + pieceBytes, Map.of("bytes", bytes)),
        Integer.BYTES,
        Order.LITTLE);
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

  public boolean followsTheBatch() {
    return bytes.variables().contains(Variable.COUNT);
  }

  /** Returns the variables that its size and its content depend on. */
  public Stream<Variable> variables() {
    return Stream.concat(bytes.variables().stream(), contentVariables());
  }

  public Stream<Variable> contentVariables() {
    Set<Variable> ofContent =
        switch (content) {
          case Data(Value value) -> value.variables();
          case Messages(Template template) -> template.message().variables();
          default -> Set.of();
        };
    return ofContent.stream();
  }

  /** Returns a kernel argument for each part, and one for their size. */
  public List<Operand> everyPart() {
    return Stream.<Operand>concat(
            IntStream.range(0, parts).mapToObj(part -> new Operand.Buffer(name, part)),
            Stream.of(Value.u32("part_shift")))
        .toList();
  }
}
