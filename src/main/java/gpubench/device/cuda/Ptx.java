package gpubench.device.cuda;

import gpubench.device.Declarations;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads declarations from PTX, since a cubin's format is not documented. */
final class Ptx {
  private static final Pattern ENTRY =
      Pattern.compile("\\.entry\\s+([\\w$]+)\\s*(?:\\(([^)]*)\\))?");
  private static final String TYPED_NAME =
      "\\.[a-z](?<bits>\\d+)\\s+(?:\\.\\w+\\s+|\\d+\\s+)*(?<name>[\\w$]+)(?:\\[(?<length>\\d+)\\])?";
  private static final Pattern PARAMETER =
      Pattern.compile("\\.param\\s+(?:\\.align\\s+\\d+\\s+)?" + TYPED_NAME);
  private static final Pattern SYMBOL =
      Pattern.compile(
          "(?m)^(?:\\.\\w+\\s+)?\\.(?<space>const|global)\\s+\\.align\\s+\\d+\\s+"
              + TYPED_NAME
              + "(?<end>;)?");

  private Ptx() {}

  static Declarations declarations(String ptx) {
    Map<String, Declarations.Entry> entries = new TreeMap<>();
    for (Matcher entry = ENTRY.matcher(ptx); entry.find(); ) {
      entries.put(
          StableNames.of(entry.group(1)),
          new Declarations.Entry(
              PARAMETER
                  .matcher(Objects.toString(entry.group(2), ""))
                  .results()
                  .map(
                      parameter ->
                          new Declarations.Parameter(Declarations.Kind.UNKNOWN, bytes(parameter)))
                  .toList(),
              0));
    }
    Map<String, Declarations.Symbol> symbols = new TreeMap<>();
    SYMBOL
        .matcher(ptx)
        .results()
        .forEach(
            symbol ->
                symbols.put(
                    StableNames.of(symbol.group("name")),
                    new Declarations.Symbol(
                        bytes(symbol),
                        symbol.group("space").equals("const"),
                        symbol.group("end") != null)));
    return new Declarations(entries, symbols);
  }

  private static int bytes(MatchResult declared) {
    long length = Long.parseLong(Objects.toString(declared.group("length"), "1"));
    return (int)
        Math.min(Integer.MAX_VALUE, Integer.parseInt(declared.group("bits")) / Byte.SIZE * length);
  }
}
