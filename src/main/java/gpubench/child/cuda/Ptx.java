package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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

/** Reads what compiled CUDA code declares. It takes PTX, since a cubin's format is undocumented. */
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

  private static final Pattern NESTED_NAME = Pattern.compile("_ZN[\\w$]+");
  private static final Pattern LENGTH = Pattern.compile("\\d{1,4}");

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
      String pointee = address.find() ? stableName(address.group(1)) : null;
      entries.put(
          stableName(entry.group(1)), new EntryPoint(parameters, 0, sizedAtLaunch, pointee));
    }
    Map<String, Symbol> symbols = new TreeMap<>();
    for (Matcher symbol = SYMBOL.matcher(ptx); symbol.find(); ) {
      boolean constant = symbol.group("space").equals("const");
      boolean blank = symbol.group("end") != null;
      symbols.put(stableName(symbol.group("name")), new Symbol(bytes(symbol), constant, blank));
    }
    return new Declarations(entries, symbols);
  }

  private static int bytes(MatchResult declared) {
    long length = Long.parseLong(Objects.toString(declared.group("length"), "1"));
    return (int)
        Math.min(Integer.MAX_VALUE, Integer.parseInt(declared.group("bits")) / Byte.SIZE * length);
  }

  /**
   * Returns a name for a C++ symbol that is the same in every compile. nvcc puts a digest of the
   * input's path into the mangled names of static variables and anonymous namespaces, and that path
   * is a new temporary file each time.
   */
  static String stableName(String name) {
    if (!name.startsWith("_ZN")) {
      return name;
    }
    StringBuilder stable = new StringBuilder("_ZN");
    int at = stable.length();
    for (Matcher length = LENGTH.matcher(name); length.region(at, name.length()).lookingAt(); ) {
      at = Math.min(name.length(), length.end() + Integer.parseInt(length.group()));
      if (!name.startsWith("_INTERNAL_", length.end())
          && !name.startsWith("_GLOBAL__N_", length.end())) {
        stable.append(name, length.start(), at);
      }
    }
    return stable + name.substring(at);
  }

  /** Returns the name that a compiled image has for the symbol with that stable name. */
  static String nameIn(byte[] image, String stable) {
    if (stable.startsWith("_ZN")) {
      for (Matcher name = NESTED_NAME.matcher(new String(image, ISO_8859_1)); name.find(); ) {
        if (stableName(name.group()).equals(stable)) {
          return name.group();
        }
      }
    }
    return stable;
  }
}
