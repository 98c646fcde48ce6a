package gpubench.family.warpmix;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes key.h and program.h, the two kernel files that depend on a pack's seeds. --set writes them
 * into users' packs too, whatever release made those, so their macros must stay as they are.
 */
final class GeneratedSource {
  private GeneratedSource() {}

  /** Returns the text by file name. The seeds stay out of it, since they may hold any character. */
  static Map<String, String> files(Warpmix parameters) {
    return Map.of("key.h", key(parameters), "program.h", program(parameters));
  }

  private static String key(Warpmix parameters) {
    StringBuilder text =
        new StringBuilder(
            "// The dataset's kind and key, from pack.json's dataset_kind and dataset_seed.\n\n");
    text.append("#define MEMORY_HARD ").append(parameters.hasCache() ? 1 : 0).append('\n');
    int[] key = parameters.key();
    for (int i = 0; i < key.length; i++) {
      text.append("#define KEY_").append(i).append(' ').append(literal(key[i])).append('\n');
    }
    return text.toString();
  }

  private static String program(Warpmix parameters) {
    List<Instruction> program = ProgramGenerator.generate(parameters.programSeed());
    Instruction firstLoad =
        program.stream().filter(each -> each.op() == Instruction.Op.LOAD).findFirst().orElseThrow();
    return program.stream()
        .map(
            instruction ->
                instruction.op()
                    + "("
                    + instruction.d()
                    + ", "
                    + instruction.s()
                    + lastOperand(instruction)
                    + ")")
        .collect(
            Collectors.joining(
                " \\\n  ",
                String.format(
                    "// The program, from pack.json's program_seed. hash.c defines the"
                        + " instructions.\n\n"
                        + "%s#define PROGRAM \\\n"
                        + "  ",
                    "#define FIRST_ADDRESS " + firstLoad.s() + "\n"),
                "\n"));
  }

  private static String lastOperand(Instruction instruction) {
    return switch (instruction.op()) {
      case ADD -> ", " + literal(instruction.imm());
      case XROT, SHFL -> ", " + instruction.k();
      case MAD, MULHI -> ", " + instruction.t();
      case SUB, MUL, ROTR, LOAD -> "";
    };
  }

  private static String literal(int word) {
    return "0x" + HexFormat.of().toHexDigits(word) + "u";
  }
}
