package gpubench.cli.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a URL's query and password out of the process list, which every user of a machine can read.
 */
final class SecretArguments {
  private static final Pattern SECRET =
      Pattern.compile("://(?:([^\0/?]*)@)?[^\0?]*(?:\\?([^\0]+))?");

  // The field arg_start of /proc/self/stat, counted from the field after the program's name.
  private static final int ARGUMENTS_ADDRESS_FIELD = 45;

  private SecretArguments() {}

  /**
   * Overwrites the secrets in the memory that Linux shows as the command line. Java keeps a copy.
   */
  static void hide() {
    try {
      String line = read("/proc/self/cmdline");
      if (!masked(line).equals(line)) {
        String stat = read("/proc/self/stat");
        try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "rw")) {
          memory.seek(
              Long.parseLong(
                  stat.substring(stat.lastIndexOf(')') + 2)
                      .split(" ", -1)[ARGUMENTS_ADDRESS_FIELD]));
          memory.write(masked(line).getBytes(ISO_8859_1));
        }
      }
    } catch (IOException | IndexOutOfBoundsException e) {
      if (Files.exists(Paths.get("/proc/self/cmdline"))) {
        System.err.println(
            "warning: this system leaves the URL in the process list. Pass it as UPLOAD_URL"
                + " instead.");
      }
    }
  }

  private static String masked(String text) {
    StringBuilder masked = new StringBuilder(text);
    for (Matcher url = SECRET.matcher(text); url.find(); ) {
      for (int group = 1; group <= url.groupCount(); group++) {
        for (int i = url.start(group); i < url.end(group); i++) {
          masked.setCharAt(i, '*');
        }
      }
    }
    return masked.toString();
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)), ISO_8859_1);
  }
}
