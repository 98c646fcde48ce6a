package gpubench.family.warpmix;

import gpubench.system.Sha256;
import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/** Draws a program from its seed. The order of the draws is part of the specification. */
final class ProgramGenerator {

  private final byte[] seedDigest;
  private final Queue<Integer> stream = new ArrayDeque<>();
  private int blocks;

  private ProgramGenerator(String seed) {
    seedDigest = Sha256.of("warpmix/1/program/" + seed);
  }

  static List<Instruction> generate(String seed) {
    return new ProgramGenerator(seed).draw();
  }

  private List<Instruction> draw() {
    List<Integer> chain = shuffled(8);
    List<Integer> opcodes = shuffled(48);
    List<Instruction> program = new ArrayList<>();
    for (int m = 0; m < 16; m++) {
      int address = chain.get(m % 8);
      for (int q = 0; q < 3; q++) {
        int d = otherThan(address);
        Instruction.Op op = Instruction.Op.values()[opcodes.get(3 * m + q)];
        program.add(new Instruction(op, d, otherThan(d), otherThan(d), next()));
      }
      program.add(new Instruction(Instruction.Op.LOAD, chain.get((m + 1) % 8), address, 0, 0));
    }
    return List.copyOf(program);
  }

  private List<Integer> shuffled(int length) {
    List<Integer> list =
        new ArrayList<>(IntStream.range(0, length).map(i -> i % 8).boxed().toList());
    for (int i = length - 1; i > 0; i--) {
      Collections.swap(list, i, Integer.remainderUnsigned(next(), i + 1));
    }
    return list;
  }

  private int otherThan(int register) {
    int drawn = Integer.remainderUnsigned(next(), 7);
    return drawn < register ? drawn : drawn + 1;
  }

  private int next() {
    if (stream.isEmpty()) {
      ByteBuffer block = ByteBuffer.allocate(36).order(ByteOrder.LITTLE_ENDIAN);
      IntStream.of(Words.of(Sha256.of(block.put(seedDigest).putInt(blocks++).array())))
          .forEach(stream::add);
    }
    return stream.remove();
  }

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
}
