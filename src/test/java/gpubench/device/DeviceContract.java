package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.binding.Binding;
import gpubench.child.binding.JniBinding;
import gpubench.child.binding.PanamaBinding;
import gpubench.child.cuda.CudaLane;
import gpubench.child.opencl.OpenClLane;
import gpubench.system.Sha256;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.text.Json;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What every lane and binding must do. It runs in a process of its own, as drivers always do. */
final class DeviceContract {
  private static final String SOURCE =
      """
      // Zażółć: a comment need not be ASCII.
      #ifdef __CUDACC__
      #define KERNEL extern "C" __global__
      #define GLOBAL
      #define ID (blockIdx.x * blockDim.x + threadIdx.x)
      #define WIDE unsigned long long
      #else
      #define KERNEL __kernel
      #define GLOBAL __global
      #define ID get_global_id(0)
      #define WIDE ulong
      #endif
      typedef struct { unsigned word[3]; } Triple;
      KERNEL void mix_in(GLOBAL unsigned *out, unsigned narrow, Triple triple, WIDE wide) {
        out[ID] = out[ID] * 2 + narrow + triple.word[2] + (unsigned)(wide >> 32) + ID;
      }
      """;

  private final Device device;

  private DeviceContract(Device device) {
    this.device = device;
  }

  static List<Method> clauses() {
    return Stream.of(DeviceContract.class.getDeclaredMethods())
        .filter(method -> method.getModifiers() == 0)
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  /** Prints the device's facts, and then each clause's verdict. */
  static void main(String[] args) throws IllegalAccessException {
    Binding binding = args[1].equals("jni") ? new JniBinding() : new PanamaBinding();
    Installations installations = Installations.ofThisMachine();
    Lane lane =
        args[0].equals("cuda")
            ? new CudaLane(binding, installations, null, null)
            : new OpenClLane(binding, installations);
    try (Device device = lane.open(lane.list().devices().getFirst())) {
      System.out.println(Json.tree(device.info()));
      for (Method clause : clauses()) {
        try {
          clause.invoke(new DeviceContract(device));
          System.out.println(clause.getName() + " holds");
        } catch (InvocationTargetException e) {
          System.out.println(clause.getName() + " fails: " + e.getCause());
        }
      }
    }
  }

  void fillsCopiesAndReadsTakeEffectInOrderAtTheirOffsets() {
    try (Device.Buffer from = device.allocate(32);
        Device.Buffer to = device.allocate(24)) {
      from.fill(7);
      to.fill(-2);
      to.copyTo(0, from, 20, 4);
      from.copyTo(16, to, 8, 12);
      assertThat(to.read(4, 5)).containsExactly(-2, 7, -2, 7, -2);
    }
  }

  void aFillReachesPastTheFirstGibibyte() {
    // Only OpenCL fills in parts, and Oclgrind has too little memory for a second one.
    long bytes = (1L << 30) + 8;
    if (device.info().lane() == Lane.Name.OPENCL && bytes <= device.largestBufferBytes()) {
      try (Device.Buffer buffer = device.allocate(bytes)) {
        buffer.fill(7);
        assertThat(buffer.read(bytes - 12, 3)).containsExactly(7, 7, 7);
      }
    }
  }

  void aWriteOfAnyLengthComesAfterWhatIsQueued() {
    try (Device.Buffer buffer = device.allocate(12)) {
      buffer.fill(-1);
      buffer.write(4, new byte[] {1, 2, 3, 4, 5});
      assertThat(buffer.read(0, 3)).containsExactly(-1, 0x04030201, 0xffffff05);
    }
  }

  void aSourceReachesItsFilesAndOptionsAndTellsItsParameters() {
    Source source =
        new Source(
            "test",
            Source.include("in a folder/main.c"),
            List.of("-DFROM_OPTION=1"),
            Map.of(
                "in a folder/main.c",
                "#include \"beside.h\"\n",
                "in a folder/beside.h",
                "#include <far.h>\n",
                "far away/far.h",
                "#if FROM_OPTION\n" + SOURCE + "#endif\n"),
            List.of("far away"),
            false,
            false);
    assertThat(device.inspect(source).entries().get("mix_in").parameters())
        .map(Declarations.Parameter::bytes)
        .isEqualTo(
            device.info().lane() == Lane.Name.CUDA ? List.of(8, 4, 12, 8) : List.of(0, 4, 0, 8));
  }

  void symbolsOrTheGlobalOffsetReachTheKernel() {
    boolean cuda = device.info().lane() == Lane.Name.CUDA;
    String source =
        cuda
            ? "__constant__ unsigned high, *out; extern \"C\" __global__ void put() { *out = high;"
                + " }"
            : "__kernel void put(__global uint *out) { *out = get_global_id(0) >> 32; }";
    try (Device.Program program = device.compile(Source.of("test", source));
        Device.Buffer out = device.allocate(4)) {
      if (cuda) {
        program.setSymbol("high", Argument.u32(9));
        program.setSymbol("out", Argument.of(out));
      }
      program
          .kernel("put")
          .launch(
              new Grid(List.of(1L), List.of(1L), List.of(cuda ? 0 : 9L << 32), 0),
              cuda ? List.of() : List.of(Argument.of(out)))
          .awaitNanos();
      assertThat(out.read(0, 1)).containsExactly(9);
    }
  }

  void offsetsReachPastTwoGibibytes() {
    long far = (2L << 30) + 64;
    try (Device.Buffer small = device.allocate(4);
        Device.Buffer large = device.allocate(far + 4)) {
      small.fill(5);
      small.copyTo(0, large, far, 4);
      small.fill(6);
      small.copyTo(0, large, 64, 4);
      assertThat(large.read(far, 1)).containsExactly(5);
    }
  }

  void queuedLaunchesKeepTheirOwnArgumentsAndTimes() {
    try (Device.Program program = device.compile(Source.of("test", SOURCE));
        Device.Buffer out = device.allocate(6 * 4)) {
      out.fill(0);
      Device.Kernel kernel = program.kernel("mix_in");
      Argument triple = new Argument.ByValue(new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 10, 0, 0, 0});
      List<Device.Launch> launches =
          Stream.of(100, 1000)
              .map(
                  narrow ->
                      kernel.launch(
                          Grid.line(3, 2),
                          List.of(
                              Argument.of(out),
                              Argument.u32(narrow),
                              triple,
                              Argument.u64(1L << 32))))
              .toList();
      assertThat(launches)
          .map(Device.Launch::awaitNanos)
          .allMatch(nanos -> nanos > 0 && nanos < 60e9);
      assertThat(out.read(0, 6)).containsExactly(1233, 1236, 1239, 1242, 1245, 1248);
    }
  }

  void aProgramHasABinaryThatFollowsItsSource() {
    try (Device.Program one = device.compile(Source.of("test", SOURCE));
        Device.Program other = device.compile(Source.of("test", SOURCE.replace("* 2", "* 3")))) {
      assertThat(one.binary("mix_in").bytes()).isGreaterThan(100);
      assertThat(one.binary("mix_in").sha256())
          .isNotEqualTo(other.binary("mix_in").sha256())
          .isNotEqualTo(Sha256.hex(new byte[one.binary("mix_in").bytes()]));
    }
  }

  void aCompileErrorCarriesTheWholeLog() {
    assertThatThrownBy(
            () ->
                device.compile(Source.of("my kernel", "#error " + "x".repeat(9000) + " zażółć\n")))
        .hasMessageContainingAll("my kernel does not compile", "x zażółć")
        .isInstanceOf(CompileException.class);
  }

  void aMissingEntryPointIsNamed() {
    try (Device.Program program = device.compile(Source.of("test", SOURCE))) {
      assertThatThrownBy(() -> program.kernel("absent"))
          .hasMessageContaining("no entry point named absent");
    }
  }

  void tooLargeABufferIsRefusedAndLeavesTheDeviceUsable() {
    assertThatThrownBy(() -> device.allocate(1L << 44)).isInstanceOf(OutOfMemoryException.class);
    fillsCopiesAndReadsTakeEffectInOrderAtTheirOffsets();
  }
}
