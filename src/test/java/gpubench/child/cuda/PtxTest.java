package gpubench.child.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PtxTest {
  @Test
  void aNameThatNvccMakesAnewIsFoundInAnotherCompile() {
    String first =
        "_ZN39_INTERNAL_ef51e6b0_9_kernel_cu__Z4stiry3ns141_GLOBAL__N__ef51e6b0_9_kernel_cu__Z4stiry4baseE";
    String second = first.replace("ef51e6b0", "76b380b1");
    assertThat(Ptx.stableName(first)).isEqualTo("_ZN3ns14baseE");
    assertThat(
            Ptx.nameIn(
                ("\0_ZN3ns15otherE\0" + second + "\0").getBytes(UTF_8), Ptx.stableName(first)))
        .isEqualTo(second);
    assertThat(Ptx.stableName("_Z6searchPj")).isEqualTo("_Z6searchPj");
  }
}
