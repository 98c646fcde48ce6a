package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SshConnectionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! Host key verification failed. | ssh-keygen -R  | jump host
          Host key verification failed.                                                  | jump host      | ssh-keygen
          WARNING: UNPROTECTED PRIVATE KEY FILE! Permission denied (publickey).          | chmod 600      | agent
          Too many authentication failures                                               | IdentitiesOnly | passphrase
          root@pod: Permission denied (publickey).                                       | public key     | chmod
          connect to host pod port 22: Connection refused                                | refused        | key
          """)
  void theAdviceFollowsFromWhatSshPrinted(String printed, String right, String wrong) {
    assertThat(SshConnection.diagnose(printed, printed).getMessage())
        .contains(right)
        .doesNotContain(wrong);
  }
}
