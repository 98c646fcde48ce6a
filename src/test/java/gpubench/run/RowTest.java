package gpubench.run;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.result.CompileTiming;
import gpubench.result.Compiler;
import gpubench.result.GateResult;
import gpubench.result.Rate;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowTest {
  private static final List<Integer> DEFAULT_SWEEP = List.of(64, 128, 256, 512, 1024);

  private static RunRecord run(
      String pack,
      String pack2,
      double minutes,
      int datasetMib,
      List<Integer> sweep,
      String label,
      DeviceInfo.Kind kind) {
    RunPlan plan =
        TestRuns.plan(
            "--pack",
            pack,
            "--pack2",
            Objects.toString(pack2, "none"),
            "--minutes",
            String.valueOf(minutes),
            "--dataset-mib",
            String.valueOf(datasetMib),
            "--sweep",
            sweep.isEmpty() ? "none" : sweep.toString().replaceAll("[\\[\\]]", ""),
            "--label=" + Objects.toString(label, ""));
    return new RunRecord(
        plan,
        TestDevices.info(Lane.Name.CUDA, 0, "Card", kind),
        Instant.parse("2030-01-02T23:59:59Z"));
  }

  private static Rate rate(double mhashPerS) {
    return TestRuns.rate(1, mhashPerS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"en-US", "de-DE", "tr-TR", "ar-EG"})
  void theDefaultRunHasTheFixedColumnsInEveryLocale(String language) {
    RunRecord run = run("genesis-mh", "hourly", 10, 1024, DEFAULT_SWEEP, null, DeviceInfo.Kind.GPU);
    run.raw = new Outcome.Measured<>(rate(1234.56));
    run.pack2 = new Outcome.Measured<>(rate(0.012345));
    DEFAULT_SWEEP.forEach(
        mib -> run.sweep.put(mib, new Outcome.Measured<>(TestRuns.rate(mib, 51993.6 / mib))));
    run.sweep.put(256, new Outcome.Skipped<>("does not fit"));
    run.inline = new Outcome.Measured<>(RunRecord.Inline.of(rate(25), rate(200)));
    run.recompile.put(
        Compiler.NVRTC, new Outcome.Measured<>(new CompileTiming(141.6, List.of(), 999, "12.8")));
    run.gate = new Outcome.Measured<>(new GateResult(96, 96, List.of(), Map.of()));
    run.build = new Outcome.Measured<>(new RunRecord.Build(1500.2, "cuda", Map.of()));
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      assertThat(Row.of(run).table())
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
            Row.of(
                    run(
                        "tiny-mh",
                        null,
                        5.0 / 60,
                        1536,
                        List.of(2, 2048),
                        null,
                        DeviceInfo.Kind.GPU))
                .header())
        .contains(
            "| tiny-mh Mhash/s at 1536 MiB (0.0833 min) | s | second pack Mhash/s | sweep"
                + " MiB:Mhash/s 2 / 2048 | 2 MiB over 2 GiB |");
  }

  @Test
  void anotherHashUnderABuiltInNameOrARunThatMayEndEarlyGetsAHeaderOfItsOwn(@TempDir Path folder)
      throws IOException {
    TestPacks.edit(TestPacks.copyOfTiny(folder), "pack.json", "tiny-mh", "genesis-mh");
    assertThat(Row.of(TestRuns.record("--pack", folder.toString(), "--precision", "0.5%")).header())
        .containsPattern(
            "\\| genesis-mh \\(\\p{XDigit}{8}\\) Mhash/s at 4 MiB \\(up to 10 min, to 0.5%\\)");
  }

  @Test
  void aCpuIsLabelledAndALabelStaysText() {
    RunRecord run =
        run("tiny-mh", null, 1, 4, List.of(), "my_pod |\n<b>*x*</b>\\", DeviceInfo.Kind.CPU);
    run.inline = new Outcome.Wrong<>("differs");
    assertThat(Row.of(run).line())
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
      RunPlan plan = run("tiny-mh", null, 1, 4, List.of(), text, DeviceInfo.Kind.GPU).plan;
      DeviceInfo card = TestDevices.info(Lane.Name.CUDA, 0, text, DeviceInfo.Kind.GPU);
      String line = Row.of(new RunRecord(plan, card, Instant.EPOCH)).line();
      assertThat(line).doesNotContainPattern("\\R");
      assertThat(line.replaceAll("\\\\.", "").chars().filter(c -> c == '|')).hasSize(16);
      assertThat(line.replaceAll("\\\\(.)", "$1"))
          .startsWith("| " + Text.oneLine(text + ": " + text) + " | ");
      assertThat(card.defaultLabel()).matches("[a-z0-9-]+");
    }
  }
}
