package gpubench.figures;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.error.BadInputException;
import java.io.IOException;
import java.nio.file.Path;

/** Another implementation of the same hash, which takes turns with gpubench's. */
interface Rival extends AutoCloseable {
  double mhashPerS() throws IOException;

  @Override
  void close();

  /** A program that measures itself and prints one number. */
  record OfProgram(Path program) implements Rival {
    @Override
    public double mhashPerS() throws IOException {
      Process process =
          new ProcessBuilder(program.toAbsolutePath().toString())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      String printed = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      if (process.onExit().join().exitValue() != 0 || !printed.matches("\\d+(\\.\\d+)?")) {
        throw new BadInputException(
            program
                + " failed, or printed something other than its Mhash/s. Correct it, or leave"
                + " --rival out.");
      }
      return Double.parseDouble(printed);
    }

    @Override
    public void close() {}
  }
}
