package gpubench.system;

import java.util.Map;

/** The variables that may hold an upload's URL or token, which no other program should get. */
public final class Secrets {
  private Secrets() {}

  public static void removeFrom(Map<String, String> environment) {
    environment.keySet().removeIf(name -> name.matches("UPLOAD_(URL|TOKEN)"));
  }
}
