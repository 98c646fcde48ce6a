package gpubench.results.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.TestDevices;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResultsFileTest {
  private static final ResultsRow ROW = new ResultsRow("| a | é |", "| 3 | 4 |");
  private static final String NEW_TABLE = String.join("\n", ROW.table()) + "\n";

  @TempDir Path folder;

  private String withRow(String before) {
    return new String(withRow(before.getBytes(UTF_8)), UTF_8);
  }

  private byte[] withRow(byte[] before) {
    return Uncheck.get(
        () -> {
          Path file = Files.write(folder.resolve("results.md"), before);
          new ResultsFile(folder).append(ROW, _ -> {});
          return Files.readAllBytes(file);
        });
  }

  /** Leaves what a kill would, once that many bytes of a row's insertion have been written. */
  private void interrupt(String table, String notes, int written) throws IOException {
    byte[] old = (table + notes).getBytes(UTF_8);
    byte[] row = "| 1 | 2 |\n".getBytes(UTF_8);
    int at = table.getBytes(UTF_8).length;
    Path file = Files.write(folder.resolve("results.md"), old);
    byte[] whole = Files.readAllBytes(PendingEdit.store(folder, file, old, at, row).copy());
    // The file grows first, and then the bytes from the row's place on are replaced.
    byte[] left = Arrays.copyOf(old, old.length + Math.min(written, row.length));
    System.arraycopy(whole, old.length, left, old.length, left.length - old.length);
    System.arraycopy(whole, at, left, at, Math.max(0, written - row.length));
    Files.write(file, left);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\nx", "\n## Notes\n\nThey are mine."})
  void aWriteThatStoppedAtAnyByteIsFinishedByTheNext(String notes) throws IOException {
    for (int written = 0; written <= "| 1 | 2 |\n".length() + notes.length(); written++) {
      interrupt(NEW_TABLE, notes, written);

      new ResultsFile(folder).append(ROW, Assertions::fail);

      assertThat(Folders.list(folder, "*")).hasSize(1);
      assertThat(Files.readString(folder.resolve("results.md")))
          .isEqualTo(NEW_TABLE + "| 1 | 2 |\n| 3 | 4 |\n" + notes);
    }
  }

  @Test
  void textThatWasAppendedAfterAKillIsKept() throws IOException {
    interrupt(NEW_TABLE, "\nMy first long note.\n", 15);
    Path file =
        Files.writeString(folder.resolve("results.md"), "More.\n", StandardOpenOption.APPEND);

    Files.write(folder.resolve(StoredFolder.ROW), List.of(ROW.header(), "| 1 | 2 |"));
    assertThat(new ResultsFile(folder).addRowOf(folder, true, TestDevices.noting(Assertions::fail)))
        .isTrue();

    assertThat(Files.readString(file))
        .isEqualTo(NEW_TABLE + "| 1 | 2 |\n\nMy first long note.\nMore.\n");
  }

  @Test
  void aFileThatWasEditedAfterAKillKeepsTheEditAndGetsAWholeCopyBesideIt() throws IOException {
    String notes = "\nMy first long note.\n";
    interrupt(NEW_TABLE, notes, 15);
    Path file = folder.resolve("results.md");
    Files.writeString(file, "# Title\n\n" + Files.readString(file));
    List<String> warnings = new ArrayList<>();

    new ResultsFile(folder).append(ROW, warnings::add);
    new ResultsFile(folder).append(ROW, warnings::add);

    Path copy = Folders.list(folder, "results.md.saved-*").getFirst();
    assertThat(Files.readString(file)).startsWith("# Title");
    assertThat(Files.readString(copy)).endsWith(notes);
    assertThat(warnings).singleElement().asString().contains(copy.getFileName().toString());
  }

  @Test
  void halfARowThatTheUserWroteAfterIsNotPassedOverInSilence() throws IOException {
    interrupt(NEW_TABLE, "", 4);
    Files.writeString(folder.resolve("results.md"), "my later note\n", StandardOpenOption.APPEND);
    List<String> warnings = new ArrayList<>();

    new ResultsFile(folder).append(ROW, warnings::add);

    assertThat(folder.resolve("results.md")).content().contains("my later note");
    assertThat(warnings).singleElement().asString().contains("results.md.saved-");
  }

  @Test
  void aHardLinkSeesTheRow() throws IOException {
    Path twin =
        Files.createLink(folder.resolve("twin.md"), Files.createFile(folder.resolve("results.md")));

    assertThat(withRow(NEW_TABLE + "\nnotes\n"))
        .isEqualTo(Files.readString(twin))
        .endsWith("| 3 | 4 |\n| 3 | 4 |\n\nnotes\n");
  }

  // Quadratic work on these would never end.
  @Test
  void longRulesAndVeryManyLinesAreNoTrouble() {
    String table = "| a | é |\n|" + "-".repeat(4 << 20) + "|---|\n" + "| 1 | 2 |\n".repeat(200_000);
    String notes = "\n| a | é |\n" + "-".repeat(60_000) + "x\n";

    assertThat(withRow(table + notes)).isEqualTo(table + "| 3 | 4 |\n" + notes);
  }

  @Test
  void theWarningOfARowThatCouldNotBeAddedHasACommandThatAddsIt() throws Exception {
    Path row = Files.writeString(folder.resolve("it's a row.md"), NEW_TABLE);

    new Cli(
            folder,
            "sh",
            "-c",
            new ResultsFile(folder)
                .howToAdd(row, new IOException("Busy"))
                .replaceFirst(".*use: ", ""))
        .run("")
        .expect(0);

    assertThat(Files.readString(folder.resolve("results.md"))).isEqualTo("\n" + NEW_TABLE);
  }

  @Test
  void aRowJoinsTheTableWithItsHeaderWhereverThatStands() {
    String above = "```code``` in a line\n# Notes\n\n| a | é |\n|---|---|\n| 1 | 2 |\n";
    for (String below :
        List.of(
            "",
            "\nMore notes",
            "a note right below\n",
            "\n| a | c |\n|---|---|\n| 5 | 6 |\n",
            "| a | c |\n|---|---|\n")) {
      assertThat(withRow(above + below)).isEqualTo(above + "| 3 | 4 |\n" + below);
    }
  }

  @Test
  void aFileFromAnEditorKeepsEveryByte() {
    String saved = "\uFEFF|  a  | é   |\r\n| :-- | --: |\r\n| 1   | 2   |";
    assertThat(withRow(saved)).isEqualTo(saved + "\r\n| 3 | 4 |\r\n");
  }

  @Test
  void bareCarriageReturnsEndLinesToo() {
    String saved = "| a | é |\r|---|---|\r| 1 | 2 |\r";
    assertThat(withRow(saved + "\rnotes")).isEqualTo(saved + "| 3 | 4 |\r\rnotes");
  }

  @Test
  void anotherHeaderOrAQuotedTableStartsANewOne() {
    assertThat(withRow("")).isEqualTo(NEW_TABLE);
    for (String before :
        List.of(
            "| a | c |\n|---|---|\n| 1 | 2 |\n",
            "```\n" + NEW_TABLE + "```\n",
            "<!--\n" + NEW_TABLE + "-->\n")) {
      assertThat(withRow(before)).isEqualTo(before + "\n" + NEW_TABLE);
    }
  }

  @Test
  void anyBytesSurvive() {
    Random random = new Random(6);
    for (int i = 0; i < 100; i++) {
      byte[] notes = new byte[1 + random.nextInt(200)];
      random.nextBytes(notes);
      assertThat(withRow(notes)).startsWith(notes).asString(UTF_8).contains(ROW.line());
    }
  }

  @Test
  void aLinkedFileStaysLinkedAndKeepsItsPermissions() throws IOException {
    Path real = Files.writeString(folder.resolve("real.md"), "");
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(folder.resolve("results.md"), real);
    new ResultsFile(folder).append(ROW, _ -> {});
    assertThat(link).isSymbolicLink();
    assertThat(Files.readString(real)).isEqualTo(NEW_TABLE);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-rw----");
  }

  @Test
  void processesThatAppendAtOnceLoseNoRow() throws Exception {
    List<Cli.Running> writers = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      writers.add(
          new Cli(
                  folder,
                  Cli.JAVA,
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Appender.class.getName())
              .start("writer" + i));
    }
    for (Cli.Running writer : writers) {
      writer.await().expect(0);
    }
    assertThat(Files.readAllLines(folder.resolve("results.md")))
        .hasSize(2 + 20 * 10)
        .doesNotHaveDuplicates();
    assertThat(Folders.list(folder, "*")).hasSize(1);
  }

  static final class Appender {
    private Appender() {}

    static void main(String[] args) throws IOException {
      for (int i = 0; i < 10; i++) {
        new ResultsFile(Path.of("."))
            .append(new ResultsRow(ROW.header(), "| " + args[0] + " | " + i + " |"), _ -> {});
      }
    }
  }

  @Test
  void aFileBeyondTheLimitOrNoFileAtAllIsRefusedBeforeTheRun() throws IOException {
    ResultsFile results = new ResultsFile(folder);
    try (FileChannel huge =
        FileChannel.open(results.path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      huge.write(ByteBuffer.allocate(1), 64 << 20);
    }
    assertThatThrownBy(results::requireWritable).hasMessageContaining("at most 64 MiB");
    Files.delete(results.path);
    Files.createSymbolicLink(results.path, Path.of("/dev/zero"));
    assertThatThrownBy(results::requireWritable).hasMessageContaining("not a plain file");
    Files.delete(results.path);
    Files.createSymbolicLink(results.path, Path.of("gone.md"));
    assertThatThrownBy(results::requireWritable).hasMessageContaining("a link to gone.md");
  }
}
