package gpubench.family.warpmix;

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
}
