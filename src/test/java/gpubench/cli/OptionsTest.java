package gpubench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.Target;
import gpubench.cli.UploadCommand.UploadOptions;
import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.pack.Variant;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.run.step.RunPlan;
import gpubench.testing.TestRuns;
import gpubench.text.Setting;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @ParameterizedTest
  @CsvSource({"'',true", "1,true", "0,false"})
  void aRunUploadsOnlyWithAUrlAndUnlessToldNotTo(String upload, boolean uploads) {
    assertThat(
            new UploadOptions()
                .afterARun(Map.of("UPLOAD", upload, "UPLOAD_URL", "http://127.0.0.1/"))
                .isPresent())
        .isEqualTo(uploads);
    assertThat(new UploadOptions().afterARun(Map.of("UPLOAD", upload, "UPLOAD_URL", ""))).isEmpty();
  }

  @Test
  void anUnclearUploadSwitchIsRefusedAndNeverTakenForAYes() {
    assertThatThrownBy(
            () ->
                new UploadOptions()
                    .afterARun(Map.of("UPLOAD", "no", "UPLOAD_URL", "http://127.0.0.1/")))
        .hasMessageStartingWith("the variable UPLOAD is 'no', but must be 1");
  }

  @Test
  void resultJsonListsTheOptionsInTheirStoredOrder() {
    assertThat(
            plan(Map.of(), "--shape=local", "--tune-seconds=1", "--precision=1")
                .storedOptions()
                .keySet())
        .containsExactly(
            "lane",
            "device",
            "binding",
            "cuda_arch",
            "shape",
            "batches",
            "dataset_mib",
            "tune",
            "tune_inline",
            "tune_seconds",
            "quick",
            "ceiling",
            "launch_ms",
            "minutes",
            "precision",
            "sweep",
            "iter");
  }

  private static RunPlan plan(Map<String, String> environment, String... arguments) {
    return TestPlans.of(environment, arguments);
  }

  private static List<Object> options(RunPlan plan, String... names) {
    return Stream.of(names).map(plan.storedOptions()::get).toList();
  }

  private static String secondPack(RunPlan plan) {
    return TestRuns.start(plan).json().at("/pack2/name").asText();
  }

  @Test
  void defaultsAreThoseOfTheManual() {
    RunPlan plan = plan(Map.of("PACK", "", "MINUTES", "", "LABEL", ""));
    assertThat(List.of(plan.pack().name(), secondPack(plan), plan.out()))
        .isEqualTo(List.of("genesis-mh", "hourly", Path.of(".")));
    assertThat(options(plan, "minutes", "batches", "dataset_mib", "sweep", "iter"))
        .containsExactly(10.0, 20, 1024, List.of(64, 128, 256, 512, 1024), 3);
    assertThat(plan.options().label()).isNull();
    assertThat(plan.devices()).isEqualTo(new DeviceChoice(null, List.of(), false));
    assertThat(plan.target()).isEqualTo(new Target(BindingName.PANAMA));
  }

  @Test
  void aFlagBeatsItsVariableAndBothBeatQuick() {
    RunPlan quick = plan(Map.of(), "--quick");
    assertThat(options(quick, "minutes", "batches", "iter")).containsExactly(5.0 / 60, 3, 1);
    RunPlan plan =
        plan(
            Map.of("MINUTES", "nonsense", "ITER", "7\r", "PACK2", "none"),
            "--quick",
            "--minutes",
            ".5",
            "--sweep",
            "8, 2,8");
    assertThat(options(plan, "minutes", "iter", "sweep")).isEqualTo(List.of(0.5, 7, List.of(2, 8)));
    assertThat(secondPack(plan)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      value = {
        "MINUTES=0,5",
        "MINUTES=0",
        "MINUTES=-1",
        "MINUTES=NaN",
        "MINUTES=1d",
        "ITER=0",
        "ITER=1.5",
        "ITER=99999999999",
        "CUDA_ARCH=90",
        "LABEL=Gr\uFFFD\uFFFDe",
        "PACK=none",
        "PACK2=nope"
      })
  void aBadVariableIsNamed(String variable, String value) {
    assertThatThrownBy(() -> plan(Map.of(variable, value)))
        .hasMessageContainingAll("the variable " + variable, "'" + value + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--sweep=64,,128",
        "--sweep=0",
        "--sweep=1X",
        "--lane=metal",
        "--precision=0,5%",
        "--precision=0",
        "--price-per-hour=$2",
        "--tune=fast",
        "--tune-inline=a,b",
        "--binding=jna",
        "--device=-1",
        "--dataset-mib=16384",
        "--batches=0"
      })
  void aBadFlagIsNamed(String argument) {
    assertThat(EveryOptionTest.refusal(argument))
        .startsWith(argument.replace("=", " is '") + "', but must be");
  }

  @Test
  void noncesAreUnsigned64BitNumbers() {
    new Random(7)
        .longs(500)
        .forEach(
            nonce -> {
              assertThat(new Setting("--nonce", Long.toUnsignedString(nonce)).unsignedLong())
                  .isEqualTo(nonce);
              assertThat(new Setting("--nonce", "0X" + Long.toHexString(nonce)).unsignedLong())
                  .isEqualTo(nonce);
            });
    assertThat(new Setting("--nonce", "010").unsignedLong()).isEqualTo(10);
    for (String bad : List.of("18446744073709551616", "-1", "0x", "ff")) {
      assertThatThrownBy(() -> new Setting("--nonce", bad).unsignedLong())
          .hasMessageContaining("0 to 2^64 - 1");
    }
  }

  @Test
  void precisionIsAPercentageAndPinningOneKernelStopsTheSearchForBoth() {
    RunPlan plan =
        plan(
            Map.of(),
            "--precision",
            "0.5%",
            "--sweep",
            "Auto",
            "--tune",
            "shape=my shape, group_size=64");
    assertThat(plan.storedOptions().get("precision"))
        .isEqualTo(0.005)
        .isEqualTo(plan(Map.of(), "--precision", ".5").storedOptions().get("precision"));
    assertThat(plan.storedOptions()).containsEntry("sweep", "auto");
    assertThat(plan.tuning())
        .isEqualTo(
            new TuningPlan(
                new TuningPlan.Choice(false, new Variant("my shape", Map.of("group_size", 64))),
                TuningPlan.Choice.NONE,
                false,
                null));
    assertThat(plan(Map.of()).tuning().inline().search()).isTrue();
  }

  @Test
  void onlySomeCommandsTakeAllDevices() {
    DeviceChoice choice = plan(Map.of(), "--device", "ALL").devices();
    assertThat(choice).isEqualTo(new DeviceChoice(null, List.of(), true));
    assertThat(plan(Map.of(), "--device", "2, 0").devices().indexes()).containsExactly(2, 0);
    assertThatThrownBy(() -> plan(Map.of(), "--device", "0,2,0"))
        .hasMessageContaining("names each device once");
    assertThatThrownBy(() -> EveryOptionTest.read("serve --device all", Map.of()))
        .hasMessageContaining("only run, study, gate and health take several");
  }

  @Test
  void minutesAreReadAsWrittenAndNeverWithAComma() {
    Random random = new Random(8);
    for (int i = 0; i < 500; i++) {
      BigDecimal minutes = BigDecimal.valueOf(1 + random.nextInt(99_999), 1 + random.nextInt(4));
      String text = minutes.toPlainString();
      assertThat(new Setting("MINUTES", " " + text + "\r").minutes())
          .isEqualTo(minutes.doubleValue());
      assertThatThrownBy(() -> new Setting("MINUTES", text.replace('.', ',')).minutes())
          .hasMessageContainingAll("MINUTES", "with a point");
    }
  }

  @Test
  void anySweepIsReadSortedUpToItsLimit() {
    Random random = new Random(9);
    for (int count : List.of(1, 2, 5, 40, 256)) {
      List<Integer> sizes = random.ints(count, 1, 20_000).boxed().toList();
      String text =
          sizes.stream()
              .map(String::valueOf)
              .collect(Collectors.joining(random.nextBoolean() ? "," : " , "));
      assertThat(plan(Map.of(), "--sweep", text).storedOptions())
          .containsEntry("sweep", List.copyOf(new TreeSet<>(sizes)));
    }
    assertThat(EveryOptionTest.refusal("--sweep " + "1,".repeat(256) + "1"))
        .contains("up to 256 sizes");
    assertThatThrownBy(() -> plan(Map.of("LABEL", "x".repeat(1001))))
        .hasMessageContaining("at most 1000 characters");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--minutes",
        "--batches",
        "--iter",
        "--sweep",
        "--dataset-mib",
        "--device",
        "--lane",
        "--binding",
        "--cuda-arch"
      })
  void anyTextIsEitherReadOrRefusedInOneLineThatNamesTheFlag(String flag) {
    Random random = new Random(flag.hashCode());
    String alphabet = "0019.,-+ex_sm \n\u0663\u00a0\u0131";
    int refused = 0;
    for (int i = 0; i < 60; i++) {
      String text =
          random
              .ints(random.nextInt(12), 0, alphabet.length())
              .mapToObj(at -> alphabet.substring(at, at + 1))
              .collect(Collectors.joining());
      try {
        plan(Map.of("PACK", "tiny-mh", "PACK2", "none"), flag + "=" + text);
        assertThat(text).as("accepted").matches("\\s*([0-9., \n]+[sm]?|sm_\\d+)\\s*");
      } catch (RuntimeException e) {
        assertThat(Main.explain(e).getMessage()).startsWith(flag + " is '").hasLineCount(1);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(40);
  }
}
