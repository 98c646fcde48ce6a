package gpubench.family.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.pack.VectorsReader;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A hash that the user's own program computes, as the manifest's {@code reference.command} names
 * it.
 *
 * @param exactLength false if only a found list's target says how long a hash is. The program's
 *     answers may then be longer than {@code hashBytes}.
 */
record CommandAlgorithm(
    UserCommand command,
    List<String> fileSha256,
    String header,
    int datasetMib,
    int hashBytes,
    boolean exactLength)
    implements Algorithm {
  @Override
  public String summary() {
    return "a program of its own";
  }

  @Override
  public int maxDatasetMib() {
    return CustomHash.MAX_DATASET_MIB;
  }

  @Override
  public Reference newReference() {
    return new CommandReference();
  }

  @Override
  public String referenceName() {
    return String.join(" ", command.words());
  }

  @Override
  public String identity() {
    String files = String.join(" ", fileSha256);
    return "command " + referenceName() + " " + files + " " + new TreeMap<>(command.parameters());
  }

  /**
   * Asks the user's reference program for hashes, one line at a time. The program gets the
   * dataset's size when it starts, so it is started again for each new size.
   */
  private final class CommandReference implements Reference {
    private static final int LONGEST_LINE = 200;
    private static final int LEAST_PER_SECOND = 4;

    private UserCommand.Running running;
    private int runningMib;
    // The length of every answer, or 0 until the first answer has shown it.
    private int answerDigits;
    private long answers;
    private @Nullable BenchException failure;
    private volatile int perSecond = LEAST_PER_SECOND;

    /** Asks for one hash at once, so that a program which cannot run is reported early. */
    CommandReference() {
      answerDigits = exactLength ? 2 * hashBytes : 0;
      runningMib = datasetMib;
      running = command.start(runningMib);
      ask(header, 0);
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
          running = command.start(datasetMib);
        }
        long start = System.nanoTime();
        List<String> hashes =
            LongStream.range(0, count).mapToObj(i -> ask(header, firstNonce + i)).toList();
        perSecond =
            (int) Math.max(LEAST_PER_SECOND, count * 1e9 / (double) (System.nanoTime() - start));
        return hashes;
      } catch (BenchException e) {
        // Threads that are waiting to ask should report this cause, and not the closed process.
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
      Process process = running.process;
      String ifSlow = "It must flush after each line; if it needs longer, raise seconds beside it.";
      Optional<String> line = running.inTime(ifSlow, () -> exchange(process, question));
      String asked =
          " for nonce " + Text.hex(nonce) + (runningMib == 0 ? "" : " at " + runningMib + " MiB");
      if (line.isEmpty()) {
        String message = running.ending(" with no answer" + asked);
        close();
        throw answers == 0 ? new Missing(message) : new BadInputException(message);
      }
      String printed = line.get().strip();
      String hash = printed.toLowerCase(Locale.ROOT).replaceFirst("^0x", "");
      int least = answerDigits > 0 ? answerDigits : 2 * hashBytes;
      int most = answerDigits > 0 ? answerDigits : 2 * VectorsReader.MAX_HASH_BYTES;
      if (hash.length() < least || hash.length() > most || !hash.matches("(\\p{XDigit}{2})+")) {
        close();
        String digits = (answerDigits > 0 ? "" : "at least ") + least + " hex digits";
        String what = "printed '" + printed + "'" + asked + ", which is no hash";
        String fix =
            "It must print one line of %s for each line that it reads, and nothing else."
                .formatted(digits);
        throw new BadInputException(command.sentence(what, fix));
      }
      answerDigits = hash.length();
      answers++;
      return hash;
    }

    /** Sends a question and returns the answer, or empty if the program has ended. */
    private static Optional<String> exchange(Process process, String question) throws IOException {
      try {
        process.getOutputStream().write(question.getBytes(UTF_8));
        process.getOutputStream().flush();
      } catch (IOException _) {
        // The program has closed its input. Reading its output will show why.
      }
      // BufferedReader.readLine would keep a line of any length in memory.
      StringBuilder line = new StringBuilder();
      BufferedReader output = process.inputReader(UTF_8);
      int next = output.read();
      while (next >= 0 && next != '\n' && line.length() < LONGEST_LINE) {
        line.append((char) next);
        next = output.read();
      }
      return next < 0 && line.isEmpty() ? Optional.empty() : Optional.of(line.toString());
    }
  }
}
