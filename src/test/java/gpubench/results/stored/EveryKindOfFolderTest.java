package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.results.report.Report;
import gpubench.results.upload.Upload;
import gpubench.system.Folders;
import gpubench.testing.StoredRuns;
import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A folder of any kind, the folder above it and a zip of either must all give the same answer. */
class EveryKindOfFolderTest {
  private static final Instant STARTED = Instant.parse("2030-01-02T03:04:05Z");
  private static final Path RELEASED = Path.of("src/test/resources/stored");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void anUntouchedFolderHasNoFaultHoweverItIsKept(FolderKind kind) throws IOException {
    Path stored = store(kind);
    Files.writeString(stored.resolveSibling("results.md"), "the user's rows");
    // People redirect --json into files of these names.
    for (FolderKind other : FolderKind.values()) {
      Files.writeString(stored.resolveSibling(other.mainFile), "{\"points\": []}");
    }
    TestPacks.copy(StoredRuns.REAL, stored.resolve(".unfinished/results-20200102-030405"));

    assertThat(waysToName(stored))
        .allSatisfy(
            path -> {
              assertThat(FolderSearch.at(path)).map(StoredFolder::kind).containsExactly(kind);
              assertThat(faults(path)).isEmpty();
              if (kind == FolderKind.HEALTH) {
                assertThatThrownBy(() -> reported(path)).hasMessageContaining("holds no run");
              } else {
                assertThat(reported(path)).isEqualTo(reported(stored));
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aChangedALostAndAnExtraFileAreFoundHoweverTheFolderIsKept(FolderKind kind)
      throws IOException {
    Path stored = store(kind);
    Files.writeString(stored.resolve(kind.mainFile), " ", StandardOpenOption.APPEND);
    Files.delete(stored.resolve("report.html"));
    Files.createFile(stored.resolve("more.txt"));

    assertThat(waysToName(stored))
        .allSatisfy(
            path ->
                assertThat(faults(path))
                    .containsExactlyInAnyOrder(
                        kind.mainFile + " differs from its checksum",
                        "report.html is missing",
                        "more.txt is extra: SHA256SUMS does not list it"));
  }

  @ParameterizedTest
  @EnumSource
  void aFolderThatLostItsChecksumsFails(FolderKind kind) throws IOException {
    Path stored = store(kind);
    Files.delete(stored.resolve(StoredFolder.CHECKSUMS));

    assertThat(faults(stored)).singleElement().asString().startsWith("SHA256SUMS is missing");
  }

  @ParameterizedTest
  @EnumSource
  void noOutputMayGoIntoAStoredFolder(FolderKind kind) throws IOException {
    Path renamed = Files.move(store(kind), folder.resolve("renamed"));
    Path link =
        Files.createSymbolicLink(folder.resolve("link.html"), renamed.resolve("report.html"));

    for (Path out : List.of(renamed, renamed.resolve("new/cards.html"), link)) {
      assertThatThrownBy(() -> FolderSearch.requireOutsideStoredFolders(out))
          .hasMessageContaining("would spoil the " + kind.noun);
    }
    // A Slurm job works in a hidden folder of its fleet's.
    FolderSearch.requireOutsideStoredFolders(
        Files.createDirectories(renamed.resolve(".cargo/out")));
    FolderSearch.requireOutsideStoredFolders(renamed.resolve("../cards.html"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"results", "study", "memory", "fleet"})
  void anOutFolderWithAStoredFoldersNameAndFilesIsNotOne(String prefix) throws IOException {
    Path out = Files.createDirectory(folder.resolve(prefix + "-20300102-030405"));
    Files.writeString(out.resolve("SHA256SUMS"), "0".repeat(64) + "  gpubench.jar\n");
    Files.createFile(out.resolve("result.json"));
    Files.createFile(out.resolve("memory.json"));

    FolderSearch.requireOutsideStoredFolders(out);
    Path run = StoredRuns.copy(out);

    assertThat(FolderSearch.at(out)).map(StoredFolder::title).containsExactly(run.toString());
  }

  @Test
  void aPointThatCannotBeReadDoesNotCountAsMeasured() throws IOException {
    Path study = TestPacks.copy(RELEASED.resolve("study-1"), folder.resolve("study"));
    Files.writeString(
        study.resolve("status.json"), StoredFolder.studyStatus(StoredFolder.ENDED, List.of()));
    Files.writeString(study.resolve("results-20261229-160611/result.json"), "");

    assertThat(Gaps.of(FolderSearch.at(study).getFirst()))
        .isEqualTo(
            new Gaps(
                "1 of 2 points measured",
                List.of("the run in results-20261229-160611/ cannot be read.")));
  }

  @Test
  void aFleetWithoutChecksumsStillMissesARunThatItFetched() throws IOException {
    Path fleet = TestPacks.copy(RELEASED.resolve("fleet-1"), folder.resolve("fleet"));
    TestPacks.edit(fleet, "status.json", "\"sound_runs\": []", "\"sound_runs\": [\"results-1\"]");

    assertThat(faults(fleet)).containsExactly("first/results-1/ is missing");
  }

  @Test
  void aSubfolderOfAStudysRunIsNotSent() throws IOException {
    Path study = store(FolderKind.STUDY);
    Set<String> stored = FolderSearch.at(study).getFirst().names();
    Path own = Files.createDirectory(study.resolve("results-20300102-030405/own"));
    Files.createFile(own.resolve("key"));

    Path sent = Files.write(folder.resolve("sent.zip"), Upload.zip(FolderSearch.at(study)));

    assertThat(FolderSearch.at(sent).getFirst().names()).isEqualTo(stored);
  }

  @Test
  void aPointThatIsLostFromAFleetsStudyIsAFaultAndIsNamedInTheReport() throws IOException {
    Path fleet = store(FolderKind.FLEET);
    Folders.discard(fleet.resolve("pod/study-20300102-030405/results-20300102-030405"));

    assertThat(waysToName(fleet))
        .allSatisfy(
            path -> {
              assertThat(faults(path))
                  .containsExactly("results-20300102-030405/SHA256SUMS is missing");
              assertThat(report(path, Report.Format.MD))
                  .contains("the folder results-20300102-030405/ has been lost");
            });
  }

  @Test
  void whatWasNotMeasuredIsSaidByVerifyAndInEveryFormat() throws IOException {
    Path fleet = store(FolderKind.FLEET);

    assertThat(FolderSearch.at(fleet).getFirst().withInner().map(Gaps::of))
        .containsExactly(
            new Gaps("status complete", List.of()),
            new Gaps(
                "1 of 2 points measured",
                List.of(
                    "h (size=2): this point was not measured.",
                    "the first point was not measured again, so the drift is unknown.")),
            new Gaps(
                "0 of 1 host finished", List.of("host pod did not finish (lost: no answer).")));
    for (Report.Format format : List.of(Report.Format.HTML, Report.Format.MD)) {
      assertThat(report(fleet, format))
          .contains("host pod did not finish", "1 of its 2 points was not measured", "not-run");
    }
    assertThat(report(fleet, Report.Format.CSV)).hasLineCount(3).contains("not-run");
    assertThat(Runs.load(List.of(fleet))).as("a stand-in is no run to compare").hasSize(1);
  }

  @Test
  void aMemoryMapIsReportedAloneOrBesideRuns() throws IOException {
    Path map = store(FolderKind.MEMORY);
    assertThat(report(map, Report.Format.CSV)).hasLineCount(10).contains(",complete,1,4,5159");
    assertThatThrownBy(() -> Runs.loadOne(map)).hasMessageContaining("holds no run of a hash");

    store(FolderKind.RUN);

    assertThat(report(map.getParent(), Report.Format.HTML))
        .contains("runs genesis-mh on 1 GiB", "Latency of one chain");
  }

  @Test
  void aReleasedMemoryMapAndFleetVerifyWithoutChecksums() {
    assertThat(faults(RELEASED.resolve("memory-1"))).isEmpty();
    assertThat(faults(RELEASED.resolve("health-1"))).isEmpty();
    assertThat(faults(RELEASED.resolve("fleet-1"))).isEmpty();
    assertThat(Gaps.of(FolderSearch.at(RELEASED.resolve("fleet-1")).getFirst()).sentences())
        .singleElement()
        .asString()
        .startsWith("host first did not finish (skipped: ssh:");
  }

  @Test
  void aReleasedStudyWithoutItsRepeatIsCalledUnfinished() throws IOException {
    Path study = TestPacks.copy(RELEASED.resolve("study-1"), folder.resolve("study"));
    assertThat(Runs.loadReadable(List.of(study)).missing()).isEmpty();

    Folders.discard(study.resolve("repeat"));

    assertThat(report(study, Report.Format.MD)).contains("the study is unfinished");
  }

  private Path store(FolderKind kind) throws IOException {
    Path out = Files.createDirectories(folder.resolve("out"));
    FolderWriter writer = FolderWriter.create(kind, out, STARTED, TestDevices.silent());
    switch (kind) {
      case RUN -> writer.putFolder("", FolderSearch.at(StoredRuns.REAL).getFirst());
      case STUDY -> putStudy(writer);
      case MEMORY -> {
        JsonNode released = FolderSearch.at(RELEASED.resolve("memory-1")).getFirst().status();
        writer.put(kind.mainFile, Json.pretty(((ObjectNode) released).put("gpubench", "1")));
      }
      case HEALTH -> {
        StoredFolder released = FolderSearch.at(RELEASED.resolve("health-1")).getFirst();
        writer.put(kind.mainFile, Json.pretty(released.health()));
      }
      case FLEET -> {
        Path study = store(FolderKind.STUDY);
        writer.putFolder("pod/" + study.getFileName() + "/", FolderSearch.at(study).getFirst());
        Folders.discard(study);
        writer.put(kind.mainFile, Files.readString(RELEASED.resolve("fleet-1/plan.json")));
        writer.put(
            StoredFolder.STATUS,
            """
            {"gpubench": "1", "hosts": [{"label": "pod", "state": "lost", "reason": "no answer"}]}
            """);
      }
    }
    writer.put("report.html", "a page");
    writer.finish();
    return writer.path();
  }

  /** Its first point is measured, although the status was saved before that. */
  private static void putStudy(FolderWriter study) throws IOException {
    study.put("study.json", Files.readString(RELEASED.resolve("study-1/study.json")));
    List<Run> standIns =
        Stream.of(1, 2)
            .map(number -> StoredRuns.loaded(point(number)).result().endedAs(Run.NOT_RUN, null))
            .toList();
    study.put(StoredFolder.STATUS, StoredFolder.studyStatus(StoredFolder.INTERRUPTED, standIns));
    FolderWriter first = study.createInnerRun("", STARTED);
    first.putFolder("", FolderSearch.at(StoredRuns.REAL).getFirst());
    first.put(Run.FILE, Json.pretty(point(1)));
    first.finish();
  }

  private static ObjectNode point(int number) {
    Map<String, String> varied = Map.of("size", String.valueOf(number));
    return StoredRuns.with(
        StoredRuns.json(),
        "/options/study",
        new StudyPoint("id", number, "h", varied, false, Map.of(), null, "abc", List.of()));
  }

  private List<Path> waysToName(Path stored) throws IOException {
    Path above = stored.getParent();
    Path renamed = TestPacks.copy(stored, folder.resolve("elsewhere/renamed"));
    Path uploads = Files.createDirectory(folder.resolve("uploads"));
    Path sent = Files.write(uploads.resolve("sent.zip"), Upload.zip(FolderSearch.at(stored)));
    return List.of(
        stored,
        above,
        renamed,
        renamed.getParent(),
        sent,
        uploads,
        zip("named.zip", stored, stored.getFileName() + "/"),
        zip("flat.zip", stored, ""),
        zip("above.zip", above, "home/me/a/b/c/results/"),
        zip("uploads.zip", uploads, ""));
  }

  private Path zip(String name, Path top, String prefix) throws IOException {
    Map<String, byte[]> entries = new TreeMap<>();
    try (Stream<Path> files = Files.walk(top)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        entries.put(prefix + top.relativize(file), Files.readAllBytes(file));
      }
    }
    return StoredRuns.zip(folder.resolve(name), entries);
  }

  private static List<String> faults(Path path) {
    return FolderSearch.at(path).stream()
        .flatMap(StoredFolder::withInner)
        .flatMap(each -> Verifier.faults(each).stream())
        .toList();
  }

  /** Returns what a report shows, apart from the places that it was read from. */
  private static List<Object> reported(Path path) {
    Runs.Contents contents = Runs.loadReadable(List.of(path));
    return List.of(
        contents.runs().stream().map(Runs.LoadedRun::result).toList(),
        contents.memoryMaps(),
        contents.missing().size());
  }

  private static String report(Path path, Report.Format format) {
    return new Report(Runs.loadReadable(List.of(path)), Map.of()).as(format);
  }
}
