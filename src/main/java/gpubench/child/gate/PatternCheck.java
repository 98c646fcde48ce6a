package gpubench.child.gate;

import gpubench.child.kernel.OpenDevice;
import gpubench.child.kernel.WatchedProgram;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.results.health.MemoryFindings;
import gpubench.results.health.MemoryFindings.WrongWord;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Tests a device's memory with the kernels of checks/patterns.c.
 *
 * <p>A pattern gives every 64-bit word a value of its own, and all words are written before any is
 * read. So two addresses that lead to one cell show as an error. Each pattern is followed by its
 * complement, which makes every bit hold both 0 and 1, so a stuck bit shows too.
 */
public final class PatternCheck implements AutoCloseable {
  private static final int MIB = 1 << 20;
  private static final long LARGEST_BUFFER_MIB = 1024;
  // These match patterns.c.
  private static final int BLOCK_WORDS = 8192;
  private static final int CHECKED = 0;
  private static final int ERRORS = 1;
  private static final int WRONG_WORD = 2;
  private static final int READ_LOW = 3;
  private static final int READ_HIGH = 4;
  private static final int REPORT_WORDS = 5;

  private static final int GROUP_SIZE_ON_A_GPU = 256;
  private static final int MOST_PATTERNS = 64;
  // No further pair of patterns is begun after this time.
  private static final double SECONDS = 4;
  private static final int ERRORS_LISTED = 8;

  /** Word i holds {@code first + i * step}. The step is odd, so no two words are equal. */
  private record Fill(long first, long step) {
    long at(long word) {
      return first + word * step;
    }

    Fill complement() {
      return new Fill(~first, -step);
    }

    /** Returns the word that holds this value. */
    long wordOf(long value) {
      BigInteger modulus = BigInteger.ONE.shiftLeft(Long.SIZE);
      return (value - first) * BigInteger.valueOf(step).modInverse(modulus).longValue();
    }
  }

  /** One of the buffers that together make up the tested memory. */
  private record Part(Device.Buffer buffer, long firstWord) {
    int blocks() {
      return (int) (buffer.bytes() / Long.BYTES / BLOCK_WORDS);
    }
  }

  private final OpenDevice openDevice;
  private final int groupSize;
  private final WatchedProgram program;
  private final Device.Buffer reports;
  private final List<Part> parts = new ArrayList<>();
  private final SortedMap<Long, WrongWord> firstErrorsByWord = new TreeMap<>();
  private long words;
  private long errors;
  private int patterns;

  public PatternCheck(OpenDevice openDevice) {
    this.openDevice = openDevice;
    groupSize = openDevice.isCpu() ? 1 : GROUP_SIZE_ON_A_GPU;
    program = openDevice.helpers.program("the memory test", "checks/patterns.c", groupSize);
    long mostBlocks = LARGEST_BUFFER_MIB * MIB / Long.BYTES / BLOCK_WORDS;
    reports =
        openDevice.allocate("memory test's report", mostBlocks * REPORT_WORDS * Integer.BYTES);
  }

  /** Tests as much of {@code mib} as can be allocated. {@code soFar} gets each interim outcome. */
  public MemoryFindings run(long mib, Consumer<MemoryFindings> soFar) {
    allocate(mib);
    long start = openDevice.clock.nanos();
    do {
      Fill fill = new Fill(openDevice.random.nextLong(), openDevice.random.nextLong() | 1);
      for (Fill each : List.of(fill, fill.complement())) {
        parts.forEach(part -> launch("write_pattern", part, each, List.of()));
        for (Part part : parts) {
          long earlierErrors = errors;
          check(part, each);
          if (errors > earlierErrors) {
            soFar.accept(outcome());
          }
        }
        patterns++;
        soFar.accept(outcome());
      }
    } while (errors == 0
        && patterns < MOST_PATTERNS
        && openDevice.clock.secondsSince(start) < SECONDS);
    return outcome();
  }

  @Override
  public void close() {
    parts.forEach(part -> part.buffer.close());
    reports.close();
  }

  /** Where a buffer does not fit, smaller ones still may, since free memory can lie in pieces. */
  private void allocate(long mib) {
    long size = Math.min(LARGEST_BUFFER_MIB, openDevice.device.largestBufferBytes() / MIB);
    while (size > 0 && testedMib() < mib) {
      size = Math.min(size, mib - testedMib());
      openDevice.working("taking the free memory");
      try {
        parts.add(new Part(openDevice.allocate("memory test's buffer", size * MIB), words));
        words += size * MIB / Long.BYTES;
      } catch (OutOfMemoryException _) {
        size /= 2;
      }
    }
    if (parts.isEmpty()) {
      throw new OutOfMemoryException("none of the device's memory is free.");
    }
  }

  private void check(Part part, Fill fill) {
    reports.fill(0);
    launch("check_pattern", part, fill, List.of(Argument.of(reports)));
    int[] fields = reports.read(0, part.blocks() * REPORT_WORDS);
    for (int block = 0; block < part.blocks(); block++) {
      int at = block * REPORT_WORDS;
      if (fields[at + CHECKED] != 1) {
        throw new WrongResultsException("the device skipped part of a launch of the memory test.");
      }
      if (fields[at + ERRORS] != 0) {
        errors += Integer.toUnsignedLong(fields[at + ERRORS]);
        long word = part.firstWord + (long) block * BLOCK_WORDS + fields[at + WRONG_WORD];
        long read =
            (long) fields[at + READ_HIGH] << Integer.SIZE
                | Integer.toUnsignedLong(fields[at + READ_LOW]);
        if (firstErrorsByWord.size() < ERRORS_LISTED) {
          firstErrorsByWord.putIfAbsent(word, wrongWord(word, read, fill));
        }
      }
    }
  }

  private WrongWord wrongWord(long word, long read, Fill fill) {
    long written = fill.at(word);
    List<Integer> wrongBits = BitSet.valueOf(new long[] {written ^ read}).stream().boxed().toList();
    long owner = fill.wordOf(read);
    String dataOfAddress = owner >= 0 && owner < words ? address(owner) : null;
    return new WrongWord(
        address(word), Text.hex(written), Text.hex(read), wrongBits, dataOfAddress);
  }

  private void launch(String kernel, Part part, Fill fill, List<Argument> further) {
    openDevice.working("testing the memory, pattern " + (patterns + 1));
    List<Argument> arguments = WatchedProgram.arguments(List.of(part.buffer));
    arguments.addAll(List.of(Argument.u64(fill.at(part.firstWord)), Argument.u64(fill.step)));
    arguments.addAll(further);
    program.launch(kernel, Grid.line(part.blocks(), groupSize), arguments).awaitNanos();
  }

  private MemoryFindings outcome() {
    List<WrongWord> first = List.copyOf(firstErrorsByWord.values());
    return new MemoryFindings(testedMib(), openDevice.info().memoryMib(), patterns, errors, first);
  }

  private long testedMib() {
    return words * Long.BYTES / MIB;
  }

  private static String address(long word) {
    return "0x" + Long.toHexString(word * Long.BYTES);
  }
}
