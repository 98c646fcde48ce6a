package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.binding.PanamaBinding;
import gpubench.child.cuda.NvrtcApi;
import gpubench.device.Handle;
import gpubench.device.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A kernel as NVRTC compiles it: the cubin, and the assembler's report of registers and spills. */
public final class MachineCode {
  private static final Pattern LINE = Pattern.compile("/\\*(\\p{XDigit}{4,})\\*/\\s+(.*?) ?;");
  private static final Pattern JUMP = Pattern.compile("BRA\\S* .*0x(\\p{XDigit}+)");
  private static final Pattern WIDE_LOAD = Pattern.compile("LDG\\S*128\\S* R(\\d+)");
  private static final int INSTRUCTION_BYTES = 16;

  public final byte[] cubin;
  public final String report;

  private MachineCode(byte[] cubin, String report) {
    this.cubin = cubin;
    this.report = report;
  }

  public static MachineCode of(Source source, int nvrtcMajor, String architecture) {
    NvrtcApi api = new PanamaBinding().nvrtc(Needs.nvrtc(nvrtcMajor).toString());
    Handle program = api.nvrtcCreateProgram(source.text(), "kernel.cu");
    List<String> options =
        Stream.of("-arch=" + architecture, "--ptxas-options=-v", "--no-cache")
            .limit(nvrtcMajor == 12 ? 2 : 3)
            .toList();
    int status = api.nvrtcCompileProgram(program, options);
    String report = api.nvrtcGetProgramLog(program);
    assertThat(status).as(report).isZero();
    MachineCode code = new MachineCode(api.nvrtcGetCUBIN(program), report);
    api.nvrtcDestroyProgram(program);
    return code;
  }

  public int registers() {
    return numbers("Used (\\d+) registers").max().orElseThrow();
  }

  /** Returns the largest of its spills and stack frames. */
  public int spilledBytes() {
    return numbers("(\\d+) bytes (?:stack frame|spill)").max().orElseThrow();
  }

  /** Returns one entry point's instructions. */
  public List<String> instructions(String entry, Path folder)
      throws IOException, InterruptedException {
    return LINE.matcher(
            new Cli(folder, Needs.cuobjdump().toString())
                .with("NVDISASM_PATH", Needs.cuobjdump().getParent().toString())
                .run("-sass -fun " + entry, Files.write(folder.resolve("kernel.cubin"), cubin))
                .expect(0)
                .out())
        .results()
        .map(line -> line.group(2))
        .toList();
  }

  /** Returns the shortest loop that has an instruction which matches the pattern. */
  public static List<String> loopWith(String pattern, List<String> code) {
    return IntStream.range(0, code.size())
        .boxed()
        .flatMap(
            end ->
                JUMP.matcher(code.get(end))
                    .results()
                    .map(jump -> Integer.parseInt(jump.group(1), 16) / INSTRUCTION_BYTES)
                    .filter(start -> start < end)
                    .map(start -> code.subList(start, end + 1)))
        .filter(loop -> count(pattern, loop) > 0)
        .min((a, b) -> a.size() - b.size())
        .orElseThrow();
  }

  public static long count(String pattern, List<String> code) {
    return code.stream().filter(Pattern.compile(pattern).asPredicate()).count();
  }

  /** Returns what runs between the first 16-byte load and the first use of its registers. */
  public static List<String> whileTheLoadIsUnderWay(List<String> code) {
    List<String> rest = code.stream().dropWhile(WIDE_LOAD.asPredicate().negate()).toList();
    Matcher load = WIDE_LOAD.matcher(rest.getFirst());
    assertThat(load.find()).isTrue();
    int first = Integer.parseInt(load.group(1));
    Pattern use =
        Pattern.compile(
            "\\bR(" + first + "|" + (first + 1) + "|" + (first + 2) + "|" + (first + 3) + ")\\b");
    return rest.stream().skip(1).takeWhile(use.asPredicate().negate()).toList();
  }

  private IntStream numbers(String pattern) {
    return Pattern.compile(pattern)
        .matcher(report)
        .results()
        .mapToInt(match -> Integer.parseInt(match.group(1)));
  }
}
