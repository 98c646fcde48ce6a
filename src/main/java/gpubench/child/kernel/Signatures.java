package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Declarations;
import gpubench.device.Source;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Value;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Holds what a manifest says of its kernels against what their source declares. */
public final class Signatures {
  private Signatures() {}

  /** Returns the driver's name for each entry and symbol, or fails with {@code COMPILE_ERROR}. */
  public static Map<String, String> match(
      Source source, Declarations declared, List<Invocation> kernels, Shape shape) {
    Map<String, String> names = new HashMap<>();
    for (Invocation kernel : kernels) {
      String entry =
          kernel
              .instanceMarker()
              .map(declared.entries()::get)
              .map(Declarations.EntryPoint::pointee)
              .orElseGet(
                  () ->
                      resolve(
                          kernel.plainEntry(),
                          declared.entries().keySet(),
                          source.title(),
                          "entry point"));
      names.put(kernel.entry(), entry);
      check(kernel, requireNonNull(declared.entries().get(entry)), shape);
      kernel
          .symbols()
          .forEach(
              (symbol, operand) -> {
                String name =
                    resolve(symbol, declared.symbols().keySet(), source.title(), "symbol");
                names.put(symbol, name);
                int room = requireNonNull(declared.symbols().get(name)).bytes();
                if (bytes(operand) > room) {
                  throw mismatch(
                      kernel,
                      String.format(
                          "gives the symbol %s %s bytes, but it has %s",
                          symbol, bytes(operand), room));
                }
              });
    }
    return names;
  }

  public static void requireCount(Invocation kernel, int parameters) {
    if (parameters != kernel.arguments().size()) {
      throw mismatch(
          kernel,
          String.format(
              "has %s arguments, but %s takes %s",
              kernel.arguments().size(), kernel.entry(), parameters));
    }
  }

  private static void check(Invocation kernel, Declarations.EntryPoint entry, Shape shape) {
    requireCount(kernel, entry.parameters().size());
    if (entry.sizedAtLaunch() && kernel.geometry().sharedBytes() == null) {
      throw mismatch(
          kernel,
          "has no shared_bytes, but "
              + kernel.entry()
              + " uses extern __shared__ memory, which is sized at launch");
    }
    long groupSize = kernel.geometry().groupThreads(shape.settings());
    if (entry.groupSize() != 0 && entry.groupSize() != groupSize) {
      throw mismatch(
          kernel,
          String.format(
              "runs in a group_size of %s, but %s requires %s",
              groupSize, kernel.entry(), entry.groupSize()));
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
        throw mismatch(
            kernel,
            String.format(
                "has %s as arguments[%s], but %s takes %s there",
                buffer
                    ? "a buffer"
                    : given instanceof Operand.Local ? "local memory" : bytes(given) + " bytes",
                i,
                kernel.entry(),
                describe(wanted)));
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

  /** The name itself, or the one C++ name that is made of it. */
  private static String resolve(String name, Set<String> declared, String title, String what) {
    if (declared.contains(name)) {
      return name;
    }
    String encoded =
        Pattern.quote(
            Pattern.compile("::")
                .splitAsStream(name)
                .map(part -> part.length() + part)
                .collect(Collectors.joining()));
    List<String> mangled =
        declared.stream()
            .filter(each -> each.matches("_ZL?" + encoded + ".*|_ZN.*" + encoded + "[EI].*"))
            .toList();
    if (mangled.size() == 1) {
      return mangled.getFirst();
    }
    throw new CompileException(
        mangled.isEmpty()
            ? String.format(
                "%s has no %s named %s. Correct the name in pack.json; the source has %s.",
                title, what, name, declared.isEmpty() ? "none" : String.join(", ", declared))
            : String.format(
                "%s has more than one %s named %s. In pack.json, write one of %s.",
                title, what, name, String.join(", ", mangled)));
  }

  private static BenchException mismatch(Invocation kernel, String what) {
    return new CompileException(kernel.origin() + " " + what + ". Make the two agree.");
  }
}
