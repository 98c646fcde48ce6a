package gpubench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import gpubench.run.step.RunOptions;
import gpubench.run.step.RunPlan;
import gpubench.run.step.SweepSizes;
import gpubench.run.study.StudyPlan;
import gpubench.system.error.BadInputException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StudyOptionsTest {
  private static List<RunPlan> plans(String line) {
    return new RemoteRun(
            List.of(("study " + line).split(" ", -1)),
            Map.of("PACK", "ignored", "MINUTES", "2"),
            false,
            Terminal.standard())
        .plans();
  }

  @Test
  void anAxisAppliesToThePacksThatHaveItAndPointsOverOneDatasetAreNeighbours() {
    assertThat(
            plans(
                "tiny-mh scrypt --vary program-seed=a,b --vary dataset_mib=2,3 --set n=16 --memory"
                    + " 8"))
        .map(plan -> plan.pack().name() + ": " + plan.pack().changes())
        .containsExactly(
            "tiny-mh: dataset_mib=2, program_seed=a", "tiny-mh: dataset_mib=2, program_seed=b",
            "tiny-mh: dataset_mib=3, program_seed=a", "tiny-mh: dataset_mib=3, program_seed=b",
            "scrypt: n=16", "tiny-mh: dataset_mib=2, program_seed=a");
  }

  @Test
  void eachNamedPackKeepsItsOwnValuesAndAKernelSettingIsPinnedBesideThoseOfTune() {
    assertThat(
            plans(
                "argon2:memory_kib=64,passes=1 argon2:memory_kib=128,group_size=2 argon2 --set"
                    + " lanes=1 --tune WIDTH=4"))
        .map(plan -> plan.pack().changes() + " / " + plan.tuning().honest())
        .containsExactly(
            "lanes=1, memory_kib=64, passes=1 / WIDTH=4",
            "lanes=1, memory_kib=128 / WIDTH=4,group_size=2",
            "lanes=1 / WIDTH=4",
            "lanes=1, memory_kib=64, passes=1 / WIDTH=4");
  }

  @Test
  void aCompilerBringsItsLane() {
    assertThat(plans("tiny-mh --vary compiler=nvcc,OpenCL"))
        .map(plan -> plan.target().compiler() + " " + plan.devices().lane())
        .containsExactly("NVCC CUDA", "OPENCL OPENCL", "NVCC CUDA");
  }

  @Test
  void aPointIsShortUnlessItsOptionsSayOtherwise() {
    assertThat(plans("tiny-mh").getFirst().storedOptions())
        .containsEntry("quick", true)
        .containsEntry("sweep", List.of())
        .containsEntry("minutes", 2.0);
    assertThat(plans("tiny-mh --sweep 1,2 --quick"))
        .map(plan -> plan.storedOptions().get("sweep"))
        .containsExactly(List.of(1, 2), List.of());
  }

  @Test
  void aCornerThatOnePackRefusesIsLeftToFailAlone() {
    assertThat(plans("argon2 --vary memory_kib=8,64 --vary lanes=1,4")).hasSize(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --quick | one pack or more
          --pack tiny-mh | gpubench study tiny-mh
          tiny-mh --vary rounds=1,2 | a parameter of pack tiny-mh
          tiny-mh --vary dataset_mib | NAME=A,B
          tiny-mh --vary dataset_mib=1,,2 | none of them empty
          tiny-mh --vary dataset_mib=1,x | no point can have dataset_mib=x
          tiny-mh --vary dataset_mib=1 --set dataset_mib=2 | the only --vary or --set
          argon2 --set passes=1 --set passes=2 | passes=1 gives that parameter a value already
          tiny-mh --vary dataset_mib=1,2 --dataset-mib 2 | --vary dataset_mib=1 gives pack tiny-mh another size
          argon2 --vary memory_kib=512,1024 --dataset-mib 1 | --vary memory_kib=512 gives
          scrypt --set n=16 --dataset-mib 2 | --set n=16 gives
          tiny-mh --set dataset_kind=closed-form --vary cache_mib=1,2 | cache_mib has no effect
          scrypt --programs 5 | none of the packs has a program generator
          tiny-mh scrypt --vary rounds=1,2 | or a kernel setting: compiler, shape
          argon2:memory=1 | variant, memory_kib, passes, lanes
          argon2:passes=0 argon2 | no point can have passes=0
          argon2:passes=1 --vary passes=1,2 | gives passes a value already
          argon2:passes=1 --set passes=2 | gives passes a value already
          tiny-mh --set group_size=64 | a parameter of pack tiny-mh
          tiny-mh --vary group_size=64,many | a whole number
          tiny-mh --vary group_size=64,128 --tune group_size=32 | --tune or --shape pins group_size
          tiny-mh --vary compiler=nvrtc,gcc | one of nvrtc, nvcc, opencl
          tiny-mh --vary compiler=nvrtc,opencl --lane cuda | a compiler of --lane cuda
          argon2 --require verify_ms | in quotes
          argon2 --require verify<=100 | one of verify_ms, memory_mib, inline_ratio
          argon2 --require verify_ms<100 | NAME<=X or NAME>=X
          argon2 --require inline_ratio<=0.5 | none of the packs has an inline kernel
          tiny-mh --stored 101 | from 0 to 100
          scrypt --vary n=2,4,8,16,32,64,128 --vary r=1,2,3,4,5,6,7 --vary p=1,2,3,4,5,6 | 294 points, and the limit is 256
          """)
  void badInputIsRefusedBeforeAnyDeviceOpens(String line, String message) {
    assertThat(Main.explain(catchThrowable(() -> plans(line))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aStoredStudyResumesWithTheLastValueOfEachFlagWhateverTheVariablesSay() {
    StudyCommand study =
        (StudyCommand)
            EveryOptionTest.read(
                "study --resume x --minutes 2 --device 1 --out y", Map.of("ITER", "many"));
    StudyPlan stored =
        new StudyPlan(
            1,
            "id",
            List.of(new StudyPlan.Source("tiny-mh", "", Map.of())),
            Map.of(),
            Map.of(),
            List.of(),
            List.of(
                "--quick",
                "--sweep=none",
                "--minutes=10",
                "--quick",
                "--device=0",
                "--tune=off",
                "--minutes=2",
                "--sweep=4"),
            List.of());
    assertThat(study.scheduleToResume(stored).previews().getFirst().storedOptions())
        .containsAllEntriesOf(
            Map.of("minutes", 2.0, "sweep", List.of(4), "tune", "none", "device", "1", "iter", 1));
    assertThat(study.unused()).containsExactly("--out", "the variable ITER");

    StudyCommand other =
        (StudyCommand) EveryOptionTest.read("study --resume x --minutes 10", Map.of());
    assertThatThrownBy(() -> other.scheduleToResume(stored))
        .hasMessageEndingWith("Leave out --minutes=10.");
  }

  @Test
  void aStoredStudyResumesWithATuningThatANewStudyWouldRefuse() {
    List<String> arguments =
        List.of(
            "--pack2=none",
            "--shape=local",
            "--tune=group_size=64,shape=subgroup,group_size=128",
            "--tune-inline= OFF");
    List<StudyPlan.Source> packs = List.of(new StudyPlan.Source("tiny-mh", "", Map.of()));
    StudyPlan stored =
        new StudyPlan(1, "id", packs, Map.of(), Map.of(), List.of(), arguments, List.of());
    StudyCommand study =
        (StudyCommand)
            EveryOptionTest.read("study --resume x --tune group_size=128,shape=subgroup", Map.of());
    assertThat(study.scheduleToResume(stored).previews().getFirst().storedOptions())
        .containsEntry("shape", "local")
        .containsEntry("tune", "shape=subgroup,group_size=128")
        .containsEntry("tune_inline", "none");
  }

  @Test
  void onlyTheFirstPointMakesTheMemoryMapAndTheRepeatHasNoOptionalStep() {
    List<RunPlan> plans =
        plans("tiny-mh hourly --memory 8 --stored 50 --programs 2 --iter 2 --pack2 hourly");
    assertThat(plans)
        .map(plan -> plan.later().memoryMap().mib())
        .containsExactly(List.of(8), List.of(), List.of());
    assertThat(plans.get(1).later())
        .usingRecursiveComparison()
        .ignoringFields("memoryMap", "secondPack")
        .isEqualTo(plans.getFirst().later());
    assertThat(plans.getLast().later())
        .isEqualTo(
            new RunOptions.LaterSteps(
                true, SweepSizes.NONE, List.of(), 1, SweepSizes.NONE, null, false, 2));
  }

  @Test
  void aFleetSendsLocalPacksAndKeepsTheirOrder() {
    RemoteRun run =
        new RemoteRun(
            List.of(
                "study",
                "examples/two-stage:dataset_mib=2",
                "scrypt",
                "--vary",
                "rounds=1,2",
                "--label",
                "x",
                "--require",
                "verify_ms<=9"),
            Map.of(),
            false,
            Terminal.standard());

    assertThat(run.localPacks())
        .map(pack -> pack.flag() + pack.suffix())
        .startsWith("<pack 1>:dataset_mib=2");
    assertThat(run.hostArguments(false))
        .startsWith("study", "<pack 1>")
        .endsWith("--vary=rounds=1,2", "--require=verify_ms<=9");
  }
}
