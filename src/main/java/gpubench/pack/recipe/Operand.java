package gpubench.pack.recipe;

/** What a kernel argument or a symbol is given. */
public sealed interface Operand permits Operand.Buffer, Operand.Contents, Operand.Local, Value {
  /** A buffer by name, or one part of a split one. */
  record Buffer(String name, int part) implements Operand {}

  /** Bytes that set-up kernels have left in a buffer, passed by value. */
  record Contents(String name, int from, int length) implements Operand {}

  /** That much of OpenCL's local memory. */
  record Local(Expression bytes) implements Operand {}

  static Operand buffer(String name) {
    return new Buffer(name, 0);
  }
}
