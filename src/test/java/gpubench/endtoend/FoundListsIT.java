package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import gpubench.testing.SavedRun;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Found lists of each kind. */
class FoundListsIT {
  private static final String HEADER = "00".repeat(32);

  enum Kind {
    BIG_ENDIAN("", "'capacity': 4, 'entry': 'u32', 'order': 'big', 'count_at': 0"),
    UNBOUNDED(
        "'UNBOUNDED': 1", "'capacity': 40, 'entry': 'u32', 'count_at': 0, 'when_full': 'overflow'"),
    COUNT_LAST(
        "'COUNT_LAST': 1",
        "'capacity': 63, 'entry': 'index', 'count_at': 252, 'when_full': 'overflow'"),
    WRAPS(
        "'WRAPS': 1",
        "'capacity': 4, 'entry': 'index', 'bias': 1, 'count_at': 0, 'when_full': 'wrap'"),
    ONE_SLOT("'ONE_SLOT': 1", "'capacity': 1, 'entry': 'index', 'empty': '0xffffffff'"),
    STOPS(
        "'STOPS': 1",
        "'capacity': 4, 'entry': 'u32', 'order': 'big', 'count_at': 0, 'when_full': 'stop'"),
    FIXED_TARGET(
        "'TARGET': '${target}ul'",
        "'capacity': 4, 'entry': 'u32', 'order': 'big', 'count_at': 0, 'target': '1 << 54'");

    private final String macros;
    private final String found;

    Kind(String macros, String found) {
      this.macros = macros.replace('\'', '"');
      this.found = found.replace('\'', '"');
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"COUNT_LAST", "WRAPS", "ONE_SLOT", "STOPS", "FIXED_TARGET"})
  void aListThatCannotTakeEveryTargetGetsACheckedRate(Kind kind) throws Exception {
    pack(kind);
    onPocl().run(AnyLaunchIT.SHORT + "--sweep none").expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/raw/checked_by")).isEqualTo("reference");
    assertThat(run.number("/raw/checked_hashes")).isPositive();
    assertThat(run.text("/gate/not_checked/high vectors")).contains("cannot be shown");
  }

  // The simulator ends the run at the first write outside a buffer.
  @ParameterizedTest
  @EnumSource(names = {"UNBOUNDED", "STOPS"})
  void theGateKeepsWithinTheListOnCuda(Kind kind) throws Exception {
    pack(kind);
    assertThat(Cli.onCudaSim(folder).withUsualLaunches().run("gate --pack pack").expect(0).out())
        .contains("low hashes: PASS");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNBOUNDED", "COUNT_LAST"})
  void aListWithNoBoundIsNamedAndDoesNoHarm(Kind kind) throws Exception {
    TestPacks.edit(pack(kind), "pack.json", ", \"when_full\": \"overflow\"", "");
    assertThat(Cli.onCudaSim(folder).withUsualLaunches().run("gate --pack pack").expect(1).out())
        .contains("list bound: FAIL (the list overflowed", "when_full");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          STOPS;        state > target || THREAD % 8 != 1;  low hashes: FAIL
          ONE_SLOT;     state > target || THREAD >= 256;    low hashes: FAIL
          STOPS;        state > target || THREAD >= 3904;   the kernel must hash every nonce
          WRAPS;        state > target || THREAD < 64 && get_global_size(0) > 1024; the kernel must hash every nonce
          WRAPS;        state >> 8 > target >> 8;           but it is listed even with a target below that
          FIXED_TARGET; state * 3 > target;                 low hashes: FAIL
          """)
  void aWrongListFailsTheGate(Kind kind, String test, String line) throws Exception {
    TestPacks.edit(pack(kind), "list.c", "state > target", test);
    assertThat(onPocl().run("gate --pack pack").expect(1).out()).contains(line);
  }

  // Moved hits cannot find this, since the kernel never lists a nonce that it skips.
  @ParameterizedTest
  @EnumSource(names = {"STOPS", "FIXED_TARGET"})
  void aKernelThatSkipsEveryTwentiethNonceHasNoRate(Kind kind) throws Exception {
    TestPacks.edit(
        pack(kind),
        "list.c",
        "state > target",
        "state > target || (first_nonce + THREAD) % 20 == 7");
    assertThat(onPocl().run(AnyLaunchIT.SHORT + "--sweep none").expect(1).err())
        .containsAnyOf("7 modulo 20", "but it is not found", "skips nonces");
  }

  @Test
  void aKernelThatStopsIsTimedOnlyAtTargetsAtWhichItIsChecked() throws Exception {
    // At a target that no launch is likely to meet, this kernel would list a false hit.
    TestPacks.edit(pack(Kind.STOPS), "list.c", "state > target", "state > target && target >> 36");
    onPocl().run(AnyLaunchIT.SHORT + "--sweep none").expect(0);
    assertThat(SavedRun.in(folder).text("/raw/checked_by")).isEqualTo("reference");
  }

  // The gate runs at 1 MiB, where this kernel is right.
  @Test
  void aKernelThatStopsAndSkipsTwoPercentAtTheTimedSizeHasNoRate() throws Exception {
    Path pack = pack(Kind.STOPS);
    TestPacks.edit(
        pack,
        "pack.json",
        "{\"u64\": \"target\"}",
        "{\"u64\": \"target\"}, {\"u32\": \"dataset_mib\"}");
    TestPacks.edit(pack, "list.c", "u64 target)", "u64 target, u32 mib)");
    TestPacks.edit(
        pack, "list.c", "state > target", "state > target || mib == 2 && THREAD / 80 == 30");
    assertThat(onPocl().run(AnyLaunchIT.SHORT + "--sweep none --dataset-mib 2").expect(1).err())
        .contains("OVERALL: PASS", "spot check: FAIL", "the kernel must hash every nonce");
  }

  @Test
  void aKernelThatStopsIsMarkedWithoutAReference() throws Exception {
    Path pack = pack(Kind.STOPS);
    Cli.gpubench(folder).run("pack vectors pack --sweep none").expect(0);
    Files.delete(pack.resolve("reference.py"));
    assertThat(onPocl().run(AnyLaunchIT.SHORT + "--sweep none").expect(0).err())
        .contains("warning: the rate is unverified in: raw.", "could hide skipped nonces");
    assertThat(SavedRun.in(folder).cells().get(3)).contains("(unverified)");
  }

  @Test
  void storedVectorsHoldLowHashesForAMachineWithoutTheReference() throws Exception {
    Path pack = pack(Kind.ONE_SLOT);
    Cli.gpubench(folder).run("pack vectors pack --sweep none").expect(0);
    Files.delete(pack.resolve("reference.py"));
    onPocl().run(AnyLaunchIT.SHORT + "--sweep 2").expect(0);
    SavedRun run = SavedRun.in(folder);
    assertThat(run.text("/raw/checked_by")).isEqualTo("vectors");
    assertThat(run.text("/gate/not_checked/CPU reference")).contains("reference.py");
    assertThat(run.cells().get(6)).contains("(unverified)");
  }

  @Test
  void hashSearchesTheTargetOfAListThatHoldsFewHits() throws Exception {
    TestPacks.edit(pack(Kind.BIG_ENDIAN), "list.c", "state > target", "state >= target");
    TestPacks.edit(
        folder.resolve("pack"),
        "pack.json",
        "{\"u64\": \"target\"}",
        "{\"bytes\": \"target + 1\", \"order\": \"little\"}");
    String hash = "hash --pack pack --count 3 --nonce 00000001000000fe --header " + HEADER;
    assertThat(onPocl().run(hash).expect(0).out())
        .startsWith("00000001000000fe ")
        .hasLineCount(3)
        .isEqualTo(Cli.gpubench(folder).run(hash + " --on reference").expect(0).out());
  }

  /** The faults lie at given places of a full launch, so a busy host must not shrink it. */
  private Cli onPocl() {
    return Cli.onPocl(folder).withUsualLaunches();
  }

  private Path pack(Kind kind) throws IOException {
    return TestPacks.listing(folder.resolve("pack"), kind.macros, kind.found);
  }
}
