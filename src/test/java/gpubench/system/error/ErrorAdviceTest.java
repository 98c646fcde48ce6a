package gpubench.system.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystemException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Advice follows from the cause. */
class ErrorAdviceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Permission denied       | Give this user permission for it, or give --out another folder.
          Read-only file system   | Mount that disk for writing, or give --out another folder.
          No space left on device | Free some space on that disk, or give --out another folder.
          Disk quota exceeded     | Delete some of your files on that disk to get below your quota, or give --out another folder.
          Not a directory         | Move the file that is in the way, or give --out another folder.
          Too many open files     | Raise the limit on open files (ulimit -n).
          Something new           | Give --out another folder.
          """)
  void aFileErrorGetsTheCureForItsCause(String reason, String advice) {
    for (IOException cause :
        new IOException[] {new IOException(reason), new FileSystemException("x", null, reason)}) {
      assertThat(new StoppedException("cannot write x", cause, "Give --out another folder."))
          .hasMessage("cannot write x: " + reason + ". " + advice);
    }
  }

  @Test
  void aCallerWithNoFixOfItsOwnGetsOnlyTheCure() {
    assertThat(FileTrouble.explain("cannot write x", new IOException("No space left on device")))
        .isEqualTo("cannot write x: No space left on device. Free some space on that disk.");
    assertThat(FileTrouble.explain("cannot write x", new IOException("Something new")))
        .isEqualTo("cannot write x: Something new.");
  }

  @ParameterizedTest
  @CsvSource({
    "256, 28000, 500, -Xmx1g",
    "2048, 28000, 3197, -Xmx4g",
    "2048, 3500, 3197, -Xmx3500m",
    "2048, 3000, 3197, a heap of at most 3000 MiB"
  })
  void theAdvisedHeapFollowsTheNeedAndTheMachine(
      int present, int largest, int needed, String advice) {
    String message =
        new Heap(present, largest, Long.MAX_VALUE)
            .tooSmall("it is large", needed, "lower n")
            .getMessage();

    assertThat(message).contains(advice, "has " + present + " MiB", "lower n");
    assertThat(message.contains("-Xmx")).isEqualTo(needed <= largest);
  }

  @Test
  void noLargerHeapIsAdvisedWhereTheAddressSpaceIsTheLimit() {
    assertThat(new Heap(2730, 28000, 8192).tooSmall("it is large", 3000, "lower n"))
        .hasMessageContainingAll("ulimit -v", "at least 9000 MiB")
        .hasMessageNotContaining("-Xmx");
  }

  @Test
  void anUnknownNeedDoublesTheHeapUntilTheMachineIsFull() {
    OutOfMemoryError full = new OutOfMemoryError("Java heap space");

    assertThat(new Heap(4096, 28000, Long.MAX_VALUE).explain(full)).hasMessageContaining("-Xmx9g");
    assertThat(new Heap(4096, 6000, Long.MAX_VALUE).explain(full))
        .hasMessageContaining("-Xmx6000m");
    assertThat(new Heap(6000, 6000, Long.MAX_VALUE).explain(full))
        .hasMessageContaining("a machine with more memory")
        .hasMessageNotContaining("-Xmx");
  }

  @Test
  void aLackOfThreadsIsNeitherAnInternalErrorNorTheHeaps() {
    assertThat(BenchException.from(new OutOfMemoryError("unable to create native thread")))
        .hasMessageContaining("ulimit -u")
        .hasMessageNotContainingAny("-Xmx", "internal");
  }
}
