package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.results.GateResult;
import gpubench.results.Outcome;
import gpubench.results.Preparation;
import gpubench.results.Run;
import gpubench.run.step.RunPlan;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.testing.TestRuns;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowTest {
  private static ResultsRow row(DeviceInfo card, String label, Object... pointersAndValues) {
    RunPlan plan = TestRuns.plan("--pack=tiny-mh", "--pack2=none", "--label=" + label);
    return ResultsRow.of(
        TestRuns.with(plan.start(card, Instant.EPOCH), pointersAndValues), plan.cardOf(card));
  }

  private static String header(String... arguments) {
    return ResultsRow.of(TestRuns.start(TestRuns.plan(arguments)), "").header();
  }

  @ParameterizedTest
  @ValueSource(strings = {"en-US", "de-DE", "tr-TR", "ar-EG"})
  void theDefaultRunHasTheFixedColumnsInEveryLocale(String language) {
    Run pending = TestRuns.start(TestRuns.plan());
    Run run =
        TestRuns.with(
            pending,
            "/raw",
            TestRuns.rate(1, 1234.56),
            "/pack2/skipped",
            null,
            "/pack2/mhash_per_s",
            0.012345,
            "/sweep",
            Stream.of(64, 128, 256, 512, 1024)
                .map(
                    mib ->
                        mib == 256
                            ? Map.of("dataset_mib", mib, "skipped", "does not fit")
                            : TestRuns.rate(mib, 51993.6 / mib))
                .toList(),
            "/inline",
            Map.of("mhash_per_s", 25, "ratio", 0.125),
            "/recompile/nvrtc",
            Map.of("median_ms", 141.6),
            "/gate",
            new GateResult(96, 96, List.of(), Map.of()),
            "/build",
            new Preparation.BuildTimes(1500.2, "cuda", Map.of()));
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      assertThat(ResultsRow.of(run, "Card").table())
          .containsExactly(
              "| card | driver / toolkit | date | Mhash/s at 1 GiB (10 min) | s | hourly Mhash/s |"
                  + " sweep MiB:Mhash/s 64 / 128 / 256 / 512 / 1024 | 64 MiB over 1 GiB | inline"
                  + " Mhash/s | inline / honest | nvcc cubin ms | NVRTC ms | OpenCL build ms |"
                  + " vectors | build ms |",
              "|---|---|---|---|---|---|---|---|---|---|---|---|---|---|---|",
              "| Card | 580.1 / 12.8 | 2030-01-02 | 1234.6 | 600.0 | 0.0123 | 64:812.4 / 128:406.2"
                  + " / 256:n/a / 512:101.6 / 1024:50.8 | 16.0 | 25.0 | 0.125 | n/a | 142 | n/a |"
                  + " 96/96 PASS | 1500 |");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void theHeaderSaysWhatDiffersFromTheDefaults() {
    assertThat(
            header(
                "--pack=tiny-mh",
                "--pack2=none",
                "--quick",
                "--dataset-mib=1536",
                "--sweep=2,2048"))
        .contains(
            "| tiny-mh Mhash/s at 1536 MiB (0.0833 min) | s | second pack Mhash/s | sweep"
                + " MiB:Mhash/s 2 / 2048 | 2 MiB over 2 GiB |");
  }

  @Test
  void anotherHashUnderABuiltInNameOrARunThatMayEndEarlyGetsAHeaderOfItsOwn(@TempDir Path folder)
      throws IOException {
    TestPacks.edit(TestPacks.copyOfTiny(folder), "pack.json", "tiny-mh", "genesis-mh");
    assertThat(header("--pack", folder.toString(), "--precision", "0.5%"))
        .containsPattern(
            "\\| genesis-mh \\(\\p{XDigit}{8}\\) Mhash/s at 4 MiB \\(up to 10 min, to 0.5%\\)");
  }

  @Test
  void anEditedPackWithABuiltInNameIsMarkedEvenWithSet(@TempDir Path folder) throws IOException {
    String pack = "--pack=" + TestPacks.copyOfTiny(folder);
    assertThat(header(pack)).contains("| tiny-mh Mhash/s at 4 MiB");

    TestPacks.edit(folder, "hash.c", "NO_UNROLL", "UNROLL");

    assertThat(header(pack, "--set=program_seed=a", "--pack2=" + folder))
        .containsPattern("\\| tiny-mh \\(\\p{XDigit}{8}\\) \\(program_seed=a\\) Mhash/s at 4 MiB")
        .containsPattern("\\| tiny-mh \\(\\p{XDigit}{8}\\) Mhash/s \\|");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --pack=examples/sha256d | sha256d Mhash/s (10 min) | sha256d
          --pack=argon2 --set=memory_kib=1MiB,passes=03 | argon2 (memory_kib=1024) Mhash/s at 1 MiB | argon2 (memory_kib=1024) with 1 MiB a hash
          --pack=scrypt --set=r=4 --dataset-mib=2 | scrypt (r=4) Mhash/s at 2 MiB | scrypt (r=4) with 2 MiB a hash
          --pack=tiny-mh --set=dataset_mib=2 --dataset-mib=2 | Mhash/s at 2 MiB | tiny-mh (dataset_mib=2) on 2 MiB
          --pack=ethash --dataset-mib=8 | ethash (resized) Mhash/s at 8 MiB | ethash (resized) on 8 MiB
          """)
  void theHeadingAndTheSubjectNameWhatIsMeasured(String options, String heading, String subject) {
    Run run = TestRuns.start(TestRuns.plan(options.split(" ", -1)));

    assertThat(ResultsRow.of(run, "").header()).contains(heading);
    assertThat(run.subject()).isEqualTo(subject);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --pack=tiny-mh --set=dataset-mib=2 --dataset-mib=3 | --set dataset-mib=2 gives pack tiny-mh another size
          --pack=argon2 --set=memory_kib=65536 --dataset-mib=1 | --set memory_kib=65536 gives
          --pack=tiny-mh --set=program_seed=a,program-seed=b | --set program_seed=a gives that parameter a value already
          --shape=cpu --tune=shape=local | --tune pins the shape local
          """)
  void twoOptionsThatContradictEachOtherMakeNoRow(String options, String message) {
    assertThatThrownBy(() -> TestRuns.plan(options.split(" ", -1))).hasMessageContaining(message);
  }

  @Test
  void aCpuIsLabelledAndALabelStaysText() {
    DeviceInfo cpu = TestDevices.info(Lane.Name.CUDA, 0, "Card", DeviceInfo.Kind.CPU);
    assertThat(row(cpu, "my_pod |\n<b>*x*</b>\\", "/inline", Outcome.ofWrong("differs")).line())
        .startsWith("| my_pod \\| \\<b\\>\\*x\\*\\</b\\>\\\\: Card (CPU) | ")
        .contains("| n/a(vectors) | n/a(vectors) |");
  }

  @Test
  void anyLabelAndCardNameLeaveOneLineOfFifteenCells() {
    Random random = new Random(11);
    List<String> pieces =
        List.of("|", "\\", "\"", "'", "\n", "\r", "\u2028", "../", "`", "a", " ", "<!--", "$1");
    for (int i = 0; i < 200; i++) {
      String text =
          "x"
              + random
                  .ints(1 + random.nextInt(8), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining());

      DeviceInfo card = TestDevices.info(Lane.Name.CUDA, 0, text, DeviceInfo.Kind.GPU);
      String line = row(card, text).line();
      assertThat(line).doesNotContainPattern("\\R");
      assertThat(line.replaceAll("\\\\.", "").chars().filter(c -> c == '|')).hasSize(16);
      assertThat(line.replaceAll("\\\\(.)", "$1"))
          .startsWith("| " + Text.oneLine(text + ": " + text) + " | ");
      assertThat(card.defaultLabel()).matches("[a-z0-9-]+");
    }
  }
}
