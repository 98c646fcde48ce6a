package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Declarations;
import gpubench.device.Source;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a manifest's entry points, arguments and symbols against the kernels' source. */
public final class Signatures {
  private Signatures() {}

  /** Returns the driver's name for each entry and symbol, or throws a {@link CompileException}. */
  public static Map<String, String> match(
      Source source, Declarations declared, List<Invocation> kernels, Shape shape) {
    Map<String, String> names = new HashMap<>();
    for (Invocation kernel : kernels) {
      Set<String> entries = declared.entries().keySet();
      var marker = kernel.instanceMarker().map(declared.entries()::get).orElse(null);
      String entry =
          marker != null && marker.pointee() != null
              ? marker.pointee()
              : resolve(kernel.plainEntry(), entries, source.title(), "entry point");
      names.put(kernel.entry(), entry);
      check(kernel, requireNonNull(declared.entries().get(entry)), shape);
      for (Map.Entry<String, Operand> symbol : kernel.symbols().entrySet()) {
        String name =
            resolve(symbol.getKey(), declared.symbols().keySet(), source.title(), "symbol");
        names.put(symbol.getKey(), name);
        int given = bytes(symbol.getValue());
        int room = requireNonNull(declared.symbols().get(name)).bytes();
        if (given > room) {
          throw mismatch(
              kernel, "gives the symbol %s %s bytes, but it has %s", symbol.getKey(), given, room);
        }
      }
    }
    return names;
  }

  public static void requireCount(Invocation kernel, int parameters) {
    int given = kernel.arguments().size();
    if (given != parameters) {
      throw mismatch(
          kernel, "has %s arguments, but %s takes %s", given, kernel.entry(), parameters);
    }
  }

  private static void check(Invocation kernel, Declarations.EntryPoint entry, Shape shape) {
    requireCount(kernel, entry.parameters().size());
    if (entry.sizedAtLaunch() && kernel.geometry().sharedBytes() == null) {
      String uses = "%s uses extern __shared__ memory, which is sized at launch";
      throw mismatch(kernel, "has no shared_bytes, but " + uses, kernel.entry());
    }
    long groupSize = kernel.geometry().groupThreads(shape.settings());
    if (entry.groupSize() != 0 && entry.groupSize() != groupSize) {
      String format = "runs in a group_size of %s, but %s requires %s";
      throw mismatch(kernel, format, groupSize, kernel.entry(), entry.groupSize());
    }
    for (int i = 0; i < entry.parameters().size(); i++) {
      Operand given = kernel.arguments().get(i);
      Declarations.Parameter wanted = entry.parameters().get(i);
      boolean buffer = given instanceof Operand.Buffer;
      boolean sized = wanted.bytes() == 0 || wanted.bytes() == bytes(given);
      boolean fits =
          switch (wanted.kind()) {
            case BUFFER -> buffer;
            case VALUE -> (given instanceof Value || given instanceof Operand.Contents) && sized;
            case LOCAL_MEMORY -> given instanceof Operand.Local;
            case UNKNOWN -> sized;
          };
      if (!fits) {
        String kind = given instanceof Operand.Local ? "local memory" : bytes(given) + " bytes";
        String format = "has %s as arguments[%s], but %s takes %s there";
        throw mismatch(
            kernel, format, buffer ? "a buffer" : kind, i, kernel.entry(), describe(wanted));
      }
    }
  }

  private static String describe(Declarations.Parameter parameter) {
    return switch (parameter.kind()) {
      case BUFFER -> "a buffer";
      case LOCAL_MEMORY -> "local memory, as {\"local\": BYTES},";
      case VALUE, UNKNOWN -> parameter.bytes() == 0 ? "a value" : parameter.bytes() + " bytes";
    };
  }

  private static int bytes(Operand operand) {
    return switch (operand) {
      case Value value -> value.length();
      case Operand.Contents contents -> contents.length();
      default -> Long.BYTES;
    };
  }

  /** Returns the name if it is declared, or else the one mangled C++ name that contains it. */
  private static String resolve(String name, Set<String> declared, String title, String what) {
    if (declared.contains(name)) {
      return name;
    }
    Stream<String> parts = Stream.of(name.split("::", -1)).map(part -> part.length() + part);
    String encoded = Pattern.quote(parts.collect(Collectors.joining()));
    String mangling = "_ZL?" + encoded + ".*|_ZN.*" + encoded + "[EI].*";
    List<String> mangled = declared.stream().filter(each -> each.matches(mangling)).toList();
    if (mangled.size() == 1) {
      return mangled.getFirst();
    }
    if (mangled.isEmpty()) {
      throw new CompileException(
          "%s has no %s named %s. Correct the name in pack.json; the source has %s.",
          title, what, name, declared.isEmpty() ? "none" : String.join(", ", declared));
    }
    throw new CompileException(
        "%s has more than one %s named %s. In pack.json, write one of %s.",
        title, what, name, String.join(", ", mangled));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static BenchException mismatch(Invocation kernel, String format, Object... values) {
    String what = String.format(format, values);
    return new CompileException(kernel.origin() + " " + what + ". Make the two agree.");
  }
}
