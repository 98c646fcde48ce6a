package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A disk that refuses writes to results.md, and a kill in the middle of one. */
class ResultsFileIT {
  private static final String TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n";
  private static final String ROW = "| 3 | 4 |\n";
  private static final String NOTES = "\nThese notes are mine, and longer than the row.\n";

  // It lets BYTES bytes through. Then it kills the process, or refuses REFUSALS writes.
  private static final String FAULTY_DISK =
      """
      #define _GNU_SOURCE
      #include <dlfcn.h>
      #include <errno.h>
      #include <signal.h>
      #include <stdio.h>
      #include <stdlib.h>
      #include <string.h>
      #include <unistd.h>
      ssize_t pwrite64(int fd, const void *bytes, size_t count, off64_t at) {
        static long written, refused;
        ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
        char link[64], path[4096] = "";
        sprintf(link, "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof path - 1) < 0 || strcmp(basename(path), "results.md"))
          return real(fd, bytes, count, at);
        if (written++ < atol(getenv("BYTES"))) return real(fd, bytes, 1, at);
        if (!strcmp(getenv("REFUSALS"), "kill")) raise(SIGKILL);
        if (refused++ >= atol(getenv("REFUSALS"))) return real(fd, bytes, count, at);
        errno = ENOSPC;
        return -1;
      }
      """;

  @TempDir Path tools;
  @TempDir Path out;

  @BeforeEach
  void buildTheFaultyDisk() throws Exception {
    Files.writeString(tools.resolve("disk.c"), FAULTY_DISK);
    new Cli(tools, Needs.program("gcc").toString())
        .run("-shared -fPIC disk.c -o disk.so -ldl")
        .expect(0);
    Files.writeString(out.resolve("results.md"), TABLE + NOTES);
  }

  @ParameterizedTest
  @CsvSource({"4, 1", "25, 1", "25, 3"})
  void aDiskThatRecoversGetsTheRowOnce(int bytes, String refusals) throws Exception {
    assertThat(addRow(bytes, refusals, "15").expect(0).out()).isEmpty();

    assertOnly(TABLE + ROW + NOTES);
  }

  @ParameterizedTest
  @CsvSource({"0", "4", "10"})
  void aDiskThatIsFullBeforeAByteHasMovedLeavesTheFileAsItWas(int bytes) throws Exception {
    assertThat(addRow(bytes, "1000", "0.1").out()).contains("No space left", "To add it, use");

    assertOnly(TABLE + NOTES);
  }

  @Test
  void aWriteThatCannotBeUndoneIsRepairedByTheCommandInTheWarning() throws Exception {
    String warning = addRow(25, "1000", "0.1").out();
    assertThat(out.resolve("results.md")).content().doesNotContain(NOTES);

    new Cli(tools, "sh", "-c", warning.replaceFirst(".*use: ", "")).run("").expect(0);

    assertThat(out.resolve("results.md")).content().isEqualTo(TABLE + ROW + NOTES);
    new ResultsFile(out).requireWritable();
    assertOnly(TABLE + ROW + NOTES);
  }

  @Test
  void theNextRunRepairsWhatAKillLeft() throws Exception {
    addRow(25, "kill", "15").expect(137);
    assertThat(out.resolve("results.md")).content().doesNotContain(NOTES);

    new ResultsFile(out).requireWritable();

    assertOnly(TABLE + ROW + NOTES);
  }

  private void assertOnly(String text) {
    assertThat(Folders.list(out, "*")).containsExactly(out.resolve("results.md"));
    assertThat(out.resolve("results.md")).content().isEqualTo(text);
  }

  private Cli.Result addRow(int bytes, String refusals, String patience) throws Exception {
    return new Cli(
            tools, Cli.JAVA, "-cp", System.getProperty("java.class.path"), Adder.class.getName())
        .with("LD_PRELOAD", tools.resolve("disk.so").toString())
        .with("BYTES", String.valueOf(bytes))
        .with("REFUSALS", refusals)
        .with("GPUBENCH_PATIENCE", patience)
        .run("", out);
  }

  static final class Adder {
    private Adder() {}

    static void main(String[] args) {
      ResultsFile results = new ResultsFile(Path.of(args[0]));
      try {
        results.append(new ResultsRow("| a | b |", ROW.strip()), System.out::println);
      } catch (IOException e) {
        System.out.println(results.howToAdd(Path.of("row.md"), e));
      }
    }
  }
}
