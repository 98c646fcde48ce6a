package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each C++ symbol a name that is the same in every compile. nvcc puts a digest of the input's
 * path into the mangled names of static variables and anonymous namespaces, and that path is a new
 * temporary file each time.
 */
final class StableNames {
  private static final Pattern NESTED_NAME = Pattern.compile("_ZN[\\w$]+");
  private static final Pattern LENGTH = Pattern.compile("\\d{1,4}");

  private StableNames() {}

  /** Removes the parts of a name that change from compile to compile. */
  static String of(String name) {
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
  static String in(byte[] image, String stable) {
    if (stable.startsWith("_ZN")) {
      for (Matcher name = NESTED_NAME.matcher(new String(image, ISO_8859_1)); name.find(); ) {
        if (of(name.group()).equals(stable)) {
          return name.group();
        }
      }
    }
    return stable;
  }
}
