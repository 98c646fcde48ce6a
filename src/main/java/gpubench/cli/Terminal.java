package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.fleet.StatusTable;
import gpubench.text.HashUnit;
import gpubench.text.Json;
import gpubench.text.Layout;
import gpubench.text.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Prints results on standard output, and notes and progress on standard error. On a terminal, notes
 * are wrapped to its usual width, and progress is one line that is overwritten. In a log, notes
 * stay whole, and progress is a plain line every ten seconds.
 */
final class Terminal implements StatusTable.Screen {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final String LINE_UP = "\u001b[A";
  // Progress is printed without line wrapping, so that it is one line even in a narrow terminal.
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";
  private static final int USUAL_HEIGHT = 24;
  private static final int BAR_LENGTH = 16;
  private static final long LOG_INTERVAL_NANOS = 10_000_000_000L;

  private final PrintStream out;
  private final PrintStream err;
  private final boolean interactive;
  private final boolean printsToAScreen;
  private boolean showingActivity;
  // The latest progress bar, which is drawn again under each note.
  private String bar = "";
  private int linesToErase;
  private boolean hidingActivity;
  private long lastLine = System.nanoTime();

  /**
   * {@code interactive} says whether {@code err} is a terminal, and {@code printsToAScreen} whether
   * {@code out} is.
   */
  Terminal(PrintStream out, PrintStream err, boolean interactive, boolean printsToAScreen) {
    this.printsToAScreen = printsToAScreen;
    this.out = out;
    this.err = err;
    this.interactive = interactive;
  }

  /** Returns this process's streams. They are UTF-8 in every locale, as the stored files are. */
  static Terminal standard() {
    return new Terminal(
        stream(FileDescriptor.out), stream(FileDescriptor.err), isTerminal(2), isTerminal(1));
  }

  /** Whether a person reads standard output, and not a script or a file. */
  boolean printsToAScreen() {
    return printsToAScreen;
  }

  /** Returns false once nobody reads the output any more. */
  synchronized boolean print(String text) {
    eraseActivity();
    out.print(text);
    return !out.checkError();
  }

  void println(String line) {
    print(line + "\n");
  }

  void printJson(Object document) {
    print(Json.pretty(document));
  }

  void warn(String warning) {
    note("warning: " + warning);
  }

  /** Prints one JSON document for one device, and an array for several. */
  void printDocuments(List<ObjectNode> documents, boolean asArray) {
    printJson(asArray ? documents : documents.getFirst());
  }

  @Override
  public synchronized void note(String line) {
    String earlierBar = bar;
    eraseActivity();
    err.println(interactive ? Layout.wrapped(line) : line);
    if (!earlierBar.isEmpty()) {
      show(earlierBar);
      bar = earlierBar;
    }
    lastLine = System.nanoTime();
  }

  @Override
  public void detail(String line) {
    // Only a run has a log.
  }

  /** A rate is shown only where it is erased again, since its hashes are not checked yet. */
  @Override
  public synchronized void working(Activity activity) {
    if (hidingActivity) {
      return;
    }
    Double secondsLeft = activity.secondsLeft();
    String left = secondsLeft == null ? "" : Text.duration(Math.round(secondsLeft)) + " left";
    String leftAtTheEnd = left.isEmpty() ? "" : ", " + left;
    if (interactive) {
      Double mhash = activity.mhashPerS();
      String work =
          activity.step()
              + (mhash == null ? "" : ": " + HashUnit.ofAnyPack(mhash).rate(mhash) + " so far");
      Double share = activity.shareDone();
      bar = share == null ? "" : barOf(share) + " " + left + ", " + work;
      show(share == null ? work + leftAtTheEnd : bar);
    } else if (System.nanoTime() - lastLine >= LOG_INTERVAL_NANOS) {
      note(activity.step() + ": running" + leftAtTheEnd);
    }
  }

  private static String barOf(double shareDone) {
    int filled = Math.clamp(Math.round(BAR_LENGTH * shareDone), 0, BAR_LENGTH);
    return "[" + "#".repeat(filled) + "-".repeat(BAR_LENGTH - filled) + "]";
  }

  private void show(String progress) {
    err.print(
        ERASE_LINE
            + WRAP_OFF
            + progress.substring(0, Math.min(progress.length(), Layout.WIDTH - 1))
            + WRAP_ON);
    showingActivity = true;
  }

  @Override
  public synchronized void redraw(List<String> lines) {
    eraseActivity();
    lines.forEach(line -> err.println(WRAP_OFF + line + WRAP_ON));
    linesToErase = lines.size();
  }

  @Override
  public int height() {
    if (!interactive) {
      return 0;
    }
    try {
      Process stty =
          new ProcessBuilder("stty", "size")
              .redirectInput(Path.of("/proc/self/fd/2").toFile())
              .start();
      String rows =
          new String(stty.getInputStream().readAllBytes(), UTF_8).replaceFirst("(?s) .*", "");
      return rows.matches("[1-9]\\d{0,3}") ? Integer.parseInt(rows) : USUAL_HEIGHT;
    } catch (IOException e) {
      return USUAL_HEIGHT;
    }
  }

  /** Erases the progress line, and shows no more progress. */
  synchronized void hideActivity() {
    hidingActivity = true;
    eraseActivity();
  }

  synchronized void eraseActivity() {
    bar = "";
    err.print((LINE_UP + ERASE_LINE).repeat(linesToErase));
    linesToErase = 0;
    if (showingActivity) {
      err.print(ERASE_LINE);
      showingActivity = false;
    }
  }

  private static PrintStream stream(FileDescriptor descriptor) {
    return new PrintStream(new FileOutputStream(descriptor), true, UTF_8);
  }

  // System.console() asks about standard input and output, which are often redirected.
  private static boolean isTerminal(int descriptor) {
    try {
      String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return target.matches("/dev/(pts/|tty|console).*") && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException noProc) {
      return false;
    }
  }
}
