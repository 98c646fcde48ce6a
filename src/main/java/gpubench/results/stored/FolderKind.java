package gpubench.results.stored;

import gpubench.results.Run;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kinds of folder that gpubench stores. Each is named as "results-20300102-235959" is. */
public enum FolderKind {
  RUN("run", "results", Run.FILE),
  STUDY("study", "study", "study.json"),
  MEMORY("memory map", "memory", "memory.json"),
  HEALTH("health check", "health", "health.json"),
  FLEET("fleet", "fleet", "plan.json");

  /** What messages call it. */
  public final String noun;

  /** The file that says what was measured, or what was to be measured. */
  public final String mainFile;

  public final String prefix;
  private final Pattern name;

  FolderKind(String noun, String prefix, String mainFile) {
    this.noun = noun;
    this.prefix = prefix;
    this.mainFile = mainFile;
    name = Pattern.compile(prefix + "-\\d{8}-\\d{6}(-\\d{1,9})?");
  }

  static Optional<FolderKind> named(String folderName) {
    return Stream.of(values()).filter(kind -> kind.name.matcher(folderName).matches()).findFirst();
  }

  /** Whether other stored folders lie inside it: a study's runs, or a fleet's runs and studies. */
  public boolean holdsOthers() {
    return this == STUDY || this == FLEET;
  }
}
