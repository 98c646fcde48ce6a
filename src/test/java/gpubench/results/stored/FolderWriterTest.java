package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.testing.StoredRuns;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saving and rescuing, which every kind of folder shares. */
class FolderWriterTest {
  private static final Instant STARTED = Instant.parse("2030-01-02T03:04:05Z");
  private static final String STUDY = "study-20300102-030405";

  @TempDir Path folder;

  private Path home;
  private Path away;
  private Path rescued;
  private FolderWriter study;

  @BeforeEach
  void startAStudyWithOnePoint() throws IOException {
    home = Files.createDirectories(folder.resolve("out").resolve(STUDY));
    away = folder.resolve("away");
    Path spare = Files.createDirectory(folder.resolve("spare"));
    rescued = spare.resolve("gpubench-rescued").resolve(STUDY);
    List<Path> rescueParents = List.of(folder.resolve("absent"), spare);
    // The path ends in a dot, as it does after "--resume .".
    study =
        new FolderWriter(
            new FileKeeper(
                home.resolve("."), "study", TestDevices.silent(), rescueParents, Duration.ZERO),
            "");
    study.put("study.json", "{}");
    study.put(StoredFolder.STATUS, StoredFolder.studyStatus(StoredFolder.RUNNING, List.of()));
    study.put(StoredFolder.PROGRESS, "step 1");
    addPoint();
  }

  @Test
  void aStudyWhoseDiskGoesAwayIsRescuedWithItsEarlierPoints() throws IOException {
    Files.move(home, away);
    addPoint();

    assertThatThrownBy(() -> study.finish())
        .hasMessageContaining("The study is saved in " + rescued + " instead");
    assertThat(study.path()).isEqualTo(rescued);
    assertThat(home).as("nothing is written under a mount point").doesNotExist();
    assertIsAWholeStudyOfTwoPoints(rescued);
  }

  @Test
  void aDiskThatComesBackGetsAllFilesAndTheCopyIsDeleted() throws IOException {
    Files.move(home, away);
    addPoint();
    study.remove(StoredFolder.PROGRESS);
    study.save();
    Path lostWrite = away.resolve("results-20300102-030405/raw.txt");
    Files.writeString(lostWrite, "");
    Files.move(away, home);

    study.finish();

    assertIsAWholeStudyOfTwoPoints(home);
    assertThat(rescued.getParent()).doesNotExist();
  }

  @Test
  void nothingIsWrittenAfterTheChecksums() {
    addPoint();
    study.finish();

    addPoint();

    assertIsAWholeStudyOfTwoPoints(home);
  }

  @Test
  void aReopenedFolderHasNoChecksumsUntilItEndsAndStillListsItsEarlierPoints() {
    study.finish();
    study = FolderWriter.reopen(FolderKind.STUDY, home, TestDevices.silent());
    study.keep(FolderSearch.at(home).getFirst(), name -> !name.equals(StoredFolder.CHECKSUMS));

    addPoint();
    assertThat(Verifier.faults(FolderSearch.at(home).getFirst()))
        .singleElement()
        .asString()
        .contains("SHA256SUMS is missing", "gpubench study --resume");

    study.finish();
    assertIsAWholeStudyOfTwoPoints(home);
  }

  @Test
  void aChangeThatMustBeSavedFailsWhereNoDiskTakesIt() throws IOException {
    Files.move(home, away);
    Files.delete(folder.resolve("spare"));
    study.put(StoredFolder.PROGRESS, "step 2");

    assertThatThrownBy(study::saveSomewhere).hasMessageContaining("No other folder took the study");
  }

  private void addPoint() {
    FolderWriter point = study.createInnerRun("", STARTED);
    point.putFolder("", FolderSearch.at(StoredRuns.REAL).getFirst());
    point.finish();
  }

  private static void assertIsAWholeStudyOfTwoPoints(Path path) {
    assertThat(FolderSearch.at(path).getFirst().withInner())
        .hasSize(3)
        .allSatisfy(each -> assertThat(Verifier.faults(each)).isEmpty());
  }
}
