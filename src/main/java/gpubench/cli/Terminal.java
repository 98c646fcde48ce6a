package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.fleet.StatusTable;
import gpubench.text.HashUnit;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Prints results on standard output, and notes and progress on standard error. On a terminal,
 * progress is one line that is overwritten. In a log, it is a plain line every ten seconds.
 */
final class Terminal implements StatusTable.Screen {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final String LINE_UP = "\u001b[A";
  // Progress is printed without line wrapping, so that it is one line even in a narrow terminal.
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";
  private static final int USUAL_HEIGHT = 24;
  private static final long LOG_INTERVAL_NANOS = 10_000_000_000L;

  private final PrintStream out;
  private final PrintStream err;
  private final boolean interactive;
  private boolean showingActivity;
  private int linesToErase;
  private boolean hidingActivity;
  private long lastLine = System.nanoTime();

  Terminal(PrintStream out, PrintStream err, boolean interactive) {
    this.out = out;
    this.err = err;
    this.interactive = interactive;
  }

  /** Returns this process's streams. They are UTF-8 in every locale, as the stored files are. */
  static Terminal standard() {
    return new Terminal(stream(FileDescriptor.out), stream(FileDescriptor.err), errorIsTerminal());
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

  /** Prints one JSON document for one device, and an array for {@code --device all}. */
  void printDocuments(List<ObjectNode> documents, boolean asArray) {
    printJson(asArray ? documents : documents.getFirst());
  }

  @Override
  public synchronized void note(String line) {
    eraseActivity();
    err.println(line);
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
    String left =
        secondsLeft == null ? "" : ", " + Text.duration(Math.round(secondsLeft)) + " left";
    if (interactive) {
      Double mhash = activity.mhashPerS();
      String rate = mhash == null ? "" : ": " + HashUnit.ofAnyPack(mhash).rate(mhash) + " so far";
      err.print(ERASE_LINE + WRAP_OFF + activity.step() + rate + left + WRAP_ON);
      showingActivity = true;
    } else if (System.nanoTime() - lastLine >= LOG_INTERVAL_NANOS) {
      note(activity.step() + ": running" + left);
    }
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
  private static boolean errorIsTerminal() {
    try {
      String target = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return target.matches("/dev/(pts/|tty|console).*") && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException noProc) {
      return false;
    }
  }
}
