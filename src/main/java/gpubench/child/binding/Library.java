package gpubench.child.binding;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.Argument;
import gpubench.device.DriverException;
import gpubench.device.Handle;
import gpubench.device.MissingLibrary;
import gpubench.system.error.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * A shared library whose functions are called by name. The C signature follows from the Java
 * arguments: an Integer is a 32-bit integer, a Long a 64-bit one, and a MemorySegment or Handle a
 * pointer. A String, an array or a kernel argument is passed as a pointer to a copy, and a List as
 * an array of pointers. So {@code cuMemAlloc_v2(CUdeviceptr *out, size_t bytes)} is called as:
 *
 * <pre>{@code
 * Handle memory = cuda.handle("cuMemAlloc_v2", OUT, bytes);
 * }</pre>
 */
final class Library {
  /** Stands among the arguments for the pointer that the function writes its answer through. */
  static final Object OUT = new Object();

  private static final int RTLD_LAZY = 1;

  /** A C pointer, or a CUDA device pointer. */
  record Address(long value) implements Handle {
    static long of(Handle handle) {
      return ((Address) handle).value();
    }
  }

  private final String name;
  private final SymbolLookup symbols;
  private final ObjIntConsumer<String> statusCheck;
  private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

  private Library(String name, SymbolLookup symbols, ObjIntConsumer<String> statusCheck) {
    this.name = name;
    this.symbols = symbols;
    this.statusCheck = statusCheck;
  }

  /** Loads for the life of the process: drivers leave threads running in their code. */
  static Library load(String name, ObjIntConsumer<String> statusCheck) {
    try {
      return new Library(name, SymbolLookup.libraryLookup(name, Arena.global()), statusCheck);
    } catch (IllegalArgumentException notLoaded) {
      throw new MissingLibrary(whyNotLoaded(name));
    }
  }

  static Library libc() {
    return new Library("libc", Linker.nativeLinker().defaultLookup(), DriverException::requireZero);
  }

  /** Returns the path of the file that holds the symbol. A bare library name does not tell it. */
  String pathOf(String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      // Dl_info is four pointers, of which the first is the file's name.
      MemorySegment info = arena.allocate(ADDRESS, 4);
      boolean found = libc().status("dladdr", find(symbol), info) != 0;
      return found ? cString(info.get(JAVA_LONG, 0)) : name;
    }
  }

  /** Calls a function that returns a status, and checks it. */
  void call(String function, Object... arguments) {
    statusCheck.accept(function, status(function, arguments));
  }

  int status(String function, Object... arguments) {
    return (int) invoke(function, JAVA_INT, arguments);
  }

  /** Calls a function that returns a pointer. */
  long pointer(String function, Object... arguments) {
    return ((MemorySegment) invoke(function, ADDRESS, arguments)).address();
  }

  /** Calls a function that writes at most 8 bytes through {@link #OUT}. */
  long output(String function, Object... arguments) {
    return filled(function, Long.BYTES, arguments, result -> result.get(JAVA_LONG, 0));
  }

  Handle handle(String function, Object... arguments) {
    return new Address(output(function, arguments));
  }

  /** Calls a function that fills {@code size} bytes. */
  byte[] bytes(String function, long size, Object... arguments) {
    return filled(function, size, arguments, result -> result.toArray(JAVA_BYTE));
  }

  int[] words(String function, long size, Object... arguments) {
    return filled(function, size, arguments, result -> result.toArray(JAVA_INT));
  }

  /** Calls a function that writes a C string of at most {@code size} bytes. */
  String text(String function, long size, Object... arguments) {
    return filled(function, size + 1, arguments, result -> result.getString(0));
  }

  private <T> T filled(
      String function, long size, Object[] arguments, Function<MemorySegment, T> reader) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(size, Long.BYTES);
      call(function, Stream.of(arguments).map(each -> each.equals(OUT) ? result : each).toArray());
      return reader.apply(result);
    }
  }

  private Object invoke(String function, MemoryLayout result, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      Object[] values = Stream.of(arguments).map(value -> inC(value, arena)).toArray();
      MethodHandle call = functions.computeIfAbsent(function, _ -> link(function, result, values));
      try {
        return call.invokeWithArguments(values);
      } catch (Throwable e) {
        throw new IllegalStateException("bad downcall to " + function, e);
      }
    }
  }

  private static Object inC(Object value, Arena arena) {
    return switch (value) {
      case Address(long address) -> MemorySegment.ofAddress(address);
      case String text -> arena.allocateFrom(text);
      case long[] numbers -> arena.allocateFrom(JAVA_LONG, numbers);
      case byte[] bytes ->
          arena.allocate(bytes.length, Long.BYTES).copyFrom(MemorySegment.ofArray(bytes));
      case Argument.ByValue(byte[] bytes) -> inC(bytes, arena);
      case Argument.DeviceBuffer(Handle handle) -> inC(List.of(handle), arena);
      case Argument.Local _ -> MemorySegment.NULL;
      case List<?> items -> {
        var pointers = items.stream().map(each -> (MemorySegment) inC(each, arena));
        yield inC(pointers.mapToLong(MemorySegment::address).toArray(), arena);
      }
      default -> value;
    };
  }

  private MethodHandle link(String function, MemoryLayout result, Object[] values) {
    MemoryLayout[] layouts = Stream.of(values).map(Library::layout).toArray(MemoryLayout[]::new);
    return Linker.nativeLinker()
        .downcallHandle(find(function), FunctionDescriptor.of(result, layouts));
  }

  private MemorySegment find(String symbol) {
    String problem = name + " has no " + symbol + ", so it is too old or another library";
    return symbols.find(symbol).orElseThrow(() -> new UnavailableException(problem));
  }

  private static MemoryLayout layout(Object value) {
    return switch (value) {
      case Integer _ -> JAVA_INT;
      case Long _ -> JAVA_LONG;
      case MemorySegment _ -> ADDRESS;
      default -> throw new IllegalArgumentException("no C type for " + value.getClass());
    };
  }

  // Panama's own error gives no reason, so ask the loader again.
  private static String whyNotLoaded(String name) {
    Library libc = libc();
    // Linking dlerror after the failure would clear the very message that it is to fetch.
    libc.pointer("dlerror");
    libc.pointer("dlopen", name, RTLD_LAZY);
    long message = libc.pointer("dlerror");
    return message == 0 ? name + " does not load" : cString(message);
  }

  private static String cString(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
  }
}
