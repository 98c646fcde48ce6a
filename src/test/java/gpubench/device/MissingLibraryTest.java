package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingLibraryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          cannot open shared object file: No such file or directory | Install the driver.
          cannot open shared object file: Permission denied         | Let this user read
          file too short                                            | empty or damaged
          wrong ELF class: ELFCLASS32                               | 64-bit
          version `GLIBC_2.38' not found                            | newer C library
          version `GLIBCXX_3.4.32' not found                        | LD_LIBRARY_PATH
          """)
  void theFixFollowsFromTheLoadersReason(String reason, String fix) {
    assertThat(new MissingLibrary("libcuda.so.1: " + reason).withFix("Install the driver."))
        .hasMessageContainingAll(reason, fix);
  }
}
