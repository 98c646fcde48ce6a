package gpubench.recipe;

/** What a kernel argument or a symbol is given. */
public sealed interface Operand permits Operand.Buffer, Operand.Local, Value {
  /** A buffer by name, or one part of a split one. */
  record Buffer(String name, int part) implements Operand {}

  /** That much of OpenCL's local memory. */
  record Local(Expression bytes) implements Operand {}

  static Operand buffer(String name) {
    return new Buffer(name, 0);
  }
}
