package gpubench.family.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.Reference;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a pack's own program for hashes, a line at a time. Another dataset size starts it afresh.
 */
final class CommandReference implements Reference {
  private static final int LONGEST_LINE = 200;
  private static final int LEAST_PER_SECOND = 4;

  private final CommandAlgorithm algorithm;
  private RunningCommand running;
  private int runningMib;
  private int answerDigits;
  private long answers;
  private @Nullable BenchException failure;
  private volatile int perSecond = LEAST_PER_SECOND;

  /** Asks for one hash, so that a program which cannot run shows at once. */
  CommandReference(CommandAlgorithm algorithm) {
    this.algorithm = algorithm;
    answerDigits = algorithm.exactLength() ? 2 * algorithm.hashBytes() : 0;
    runningMib = algorithm.datasetMib();
    running = algorithm.command().start(runningMib);
    ask(algorithm.header(), 0);
  }

  @Override
  public synchronized List<String> hashes(
      String header, long firstNonce, int count, int datasetMib) {
    if (failure != null) {
      throw failure;
    }
    try {
      if (datasetMib != runningMib) {
        running.close();
        runningMib = datasetMib;
        running = algorithm.command().start(datasetMib);
      }
      long start = System.nanoTime();
      List<String> hashes =
          LongStream.range(0, count).mapToObj(i -> ask(header, firstNonce + i)).toList();
      perSecond =
          (int) Math.max(LEAST_PER_SECOND, count * 1e9 / (double) (System.nanoTime() - start));
      return hashes;
    } catch (BenchException e) {
      // Other threads may be waiting to ask, and must give the same cause.
      failure = e;
      throw e;
    }
  }

  @Override
  public int hashesPerSecond(int datasetMib) {
    return perSecond;
  }

  @Override
  public synchronized void close() {
    running.close();
  }

  private String ask(String header, long nonce) {
    String question = header + " " + Text.hex(nonce) + "\n";
    Optional<String> line =
        running.inTime(
            "It must flush after each line; if it needs longer, raise seconds beside it.",
            process -> exchange(process, question));
    String asked =
        " for nonce " + Text.hex(nonce) + (runningMib == 0 ? "" : " at " + runningMib + " MiB");
    if (line.isEmpty()) {
      String message = running.ending(" with no answer" + asked);
      close();
      throw answers == 0 ? new Missing(message) : new BadInputException(message);
    }
    String hash = line.get().strip().toLowerCase(Locale.ROOT).replaceFirst("^0x", "");
    boolean fits =
        answerDigits == 0
            ? hash.length() >= 2 * algorithm.hashBytes()
                && hash.length() <= 2 * VectorsReader.MAX_HASH_BYTES
            : hash.length() == answerDigits;
    if (!fits || !hash.matches("(\\p{XDigit}{2})+")) {
      close();
      throw new BadInputException(
          algorithm
              .command()
              .sentence(
                  "printed '" + line.get().strip() + "'" + asked + ", which is no hash",
                  "It must print one line of "
                      + (answerDigits == 0
                          ? "at least " + 2 * algorithm.hashBytes()
                          : String.valueOf(answerDigits))
                      + " hex digits for each line that it reads, and nothing else."));
    }
    answerDigits = hash.length();
    answers++;
    return hash;
  }

  /** Returns empty if the program has ended. */
  private static Optional<String> exchange(Process process, String question) throws IOException {
    try {
      process.getOutputStream().write(question.getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException _) {
      // It has closed its input, and its output shows why.
    }
    // A reader's own method would keep a line of any length.
    StringBuilder line = new StringBuilder();
    BufferedReader output = process.inputReader(UTF_8);
    for (int next = output.read();
        next != '\n' && line.length() < LONGEST_LINE;
        next = output.read()) {
      if (next < 0) {
        return Optional.of(line.toString()).filter(text -> !text.isEmpty());
      }
      line.append((char) next);
    }
    return Optional.of(line.toString());
  }
}
