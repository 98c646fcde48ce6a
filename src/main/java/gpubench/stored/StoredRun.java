package gpubench.stored;

import gpubench.Failure;
import gpubench.result.Run;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOFunction;

/**
 * The files of one run, wherever they lie. Their names are relative, with slashes, and the title is
 * the place as errors name it.
 */
public final class StoredRun {
  static final int MAX_FILE_MIB = 64;
  static final Pattern FOLDER_NAME = Pattern.compile("results-\\d{8}-\\d{6}(-\\d{1,9})?");

  /** Opens one of the files. */
  interface Reader {
    InputStream open(String name) throws IOException;
  }

  private final String title;
  private final String folderName;
  private final SortedSet<String> names;
  private final Reader reader;
  private final boolean lone;

  StoredRun(String title, String folderName, Collection<String> names, Reader reader) {
    this(title, folderName, names, reader, false);
  }

  /** Stands for a result file with no folder, under any name. */
  StoredRun(String file, Reader reader) {
    this(file, "", List.of(Run.FILE), reader, true);
  }

  private StoredRun(
      String title, String folderName, Collection<String> names, Reader reader, boolean lone) {
    this.lone = lone;
    this.title = Text.oneLine(title);
    this.folderName = folderName;
    this.names = new TreeSet<>(names);
    this.reader = reader;
  }

  public String title() {
    return title;
  }

  /** As "results-20300102-235959" or a study's likewise, or empty where it has lost that name. */
  public String folderName() {
    return FOLDER_NAME
            .matcher(isStudy() ? folderName.replaceFirst("^study", "results") : folderName)
            .matches()
        ? folderName
        : "";
  }

  /** Whether these are the files of a whole study. */
  public boolean isStudy() {
    return names.contains(StoredStudy.PLAN) && !names.contains(Run.FILE);
  }

  public SortedSet<String> names() {
    return names;
  }

  /** Gives the file as a stream, since a small zip may hold large ones. */
  <T> T read(String name, IOFunction<InputStream, T> reading) {
    try {
      if (!names.contains(name)) {
        throw new NoSuchFileException(name);
      }
      try (InputStream stream = reader.open(name)) {
        return reading.apply(stream);
      }
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error("cannot read " + describe(name), e, "Copy the run again.");
    }
  }

  /** Returns one run, or several from a file that {@code --device all --json} printed. */
  public List<Run> results() {
    return results(_ -> {});
  }

  /** {@code weights} hears about how many bytes of memory the runs will take, before they do. */
  List<Run> results(LongConsumer weights) {
    return read(Run.FILE, stream -> ResultReader.all(stream, describe(Run.FILE), weights));
  }

  /** Whether it is a result with no folder, and so with no checksums and no row. */
  public boolean isLone() {
    return lone;
  }

  private String describe(String name) {
    return lone ? title : title + "/" + Text.oneLine(name);
  }
}
