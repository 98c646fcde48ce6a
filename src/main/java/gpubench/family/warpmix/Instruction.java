package gpubench.family.warpmix;

import java.util.HexFormat;

/** One instruction of a program, in the specification's terms. A load has no t or imm. */
record Instruction(Op op, int d, int s, int t, int imm) {
  /** The first eight are in the order of their opcodes. */
  enum Op {
    ADD,
    SUB,
    XROT,
    MAD,
    MULHI,
    MUL,
    ROTR,
    SHFL,
    LOAD
  }

  int k() {
    return 1 + Integer.remainderUnsigned(imm, 31);
  }

  /** Returns the instruction in the macros of kernels/warpmix. */
  String source() {
    String last =
        switch (op) {
          case ADD -> ", " + literal(imm);
          case XROT, SHFL -> ", " + k();
          case MAD, MULHI -> ", " + t;
          case SUB, MUL, ROTR, LOAD -> "";
        };
    return op + "(" + d + ", " + s + last + ")";
  }

  static String literal(int word) {
    return "0x" + HexFormat.of().toHexDigits(word) + "u";
  }
}
