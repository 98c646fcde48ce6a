package gpubench.child.cuda;

import gpubench.device.Declarations;
import gpubench.device.Declarations.EntryPoint;
import gpubench.device.Declarations.Parameter;
import gpubench.device.Declarations.Symbol;
import java.util.ArrayList;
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
    Map<String, EntryPoint> entries = new TreeMap<>();
    List<String> externShared =
        EXTERN_SHARED.matcher(ptx).results().map(array -> array.group(1)).toList();
    for (Matcher entry = ENTRY.matcher(ptx); entry.find(); ) {
      String body =
          ptx.substring(entry.end(), Math.max(entry.end(), ptx.indexOf("\n}", entry.end())));
      List<Parameter> parameters = new ArrayList<>();
      for (Matcher each = PARAMETER.matcher(Objects.toString(entry.group(2), "")); each.find(); ) {
        parameters.add(new Parameter(Declarations.Kind.UNKNOWN, bytes(each)));
      }
      boolean sizedAtLaunch =
          externShared.stream()
              .anyMatch(name -> body.contains(" " + name + ";") || body.contains("[" + name));
      Matcher address = ADDRESS.matcher(body);
      String pointee = address.find() ? StableNames.of(address.group(1)) : null;
      entries.put(
          StableNames.of(entry.group(1)), new EntryPoint(parameters, 0, sizedAtLaunch, pointee));
    }
    Map<String, Symbol> symbols = new TreeMap<>();
    for (Matcher symbol = SYMBOL.matcher(ptx); symbol.find(); ) {
      boolean constant = symbol.group("space").equals("const");
      boolean blank = symbol.group("end") != null;
      symbols.put(StableNames.of(symbol.group("name")), new Symbol(bytes(symbol), constant, blank));
    }
    return new Declarations(entries, symbols);
  }

  private static int bytes(MatchResult declared) {
    long length = Long.parseLong(Objects.toString(declared.group("length"), "1"));
    return (int)
        Math.min(Integer.MAX_VALUE, Integer.parseInt(declared.group("bits")) / Byte.SIZE * length);
  }
}
