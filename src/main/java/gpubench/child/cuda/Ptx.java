package gpubench.child.cuda;

import gpubench.device.Declarations;
import java.util.List;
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
  private static final Pattern EXTERN_SHARED =
      Pattern.compile("\\.extern\\s+\\.shared\\s[^;]*?([\\w$]+)\\[\\];");

  private static final Pattern ADDRESS =
      Pattern.compile("mov\\.\\w+\\s+%\\w+, ([\\w$]*_Z[\\w$]+);");

  private Ptx() {}

  static Declarations declarations(String ptx) {
    Map<String, Declarations.EntryPoint> entries = new TreeMap<>();
    List<String> externShared =
        EXTERN_SHARED.matcher(ptx).results().map(array -> array.group(1)).toList();
    for (Matcher entry = ENTRY.matcher(ptx); entry.find(); ) {
      String body =
          ptx.substring(entry.end(), Math.max(entry.end(), ptx.indexOf("\n}", entry.end())));
      entries.put(
          StableNames.of(entry.group(1)),
          new Declarations.EntryPoint(
              PARAMETER
                  .matcher(Objects.toString(entry.group(2), ""))
                  .results()
                  .map(
                      parameter ->
                          new Declarations.Parameter(Declarations.Kind.UNKNOWN, bytes(parameter)))
                  .toList(),
              0,
              externShared.stream()
                  .anyMatch(name -> body.contains(" " + name + ";") || body.contains("[" + name)),
              ADDRESS
                  .matcher(body)
                  .results()
                  .map(taken -> StableNames.of(taken.group(1)))
                  .findFirst()
                  .orElse(null)));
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
