package gpubench.recipe;

import java.util.List;

/** The kernels that are queued in order to hash one batch. Its time is the sum of theirs. */
public record Pipeline(List<Invocation> stages) {
  public static Pipeline of(Invocation... stages) {
    return new Pipeline(List.of(stages));
  }

  /** Returns the stage that reports the result. */
  public Invocation last() {
    return stages.getLast();
  }

  public List<String> buffers() {
    return stages.stream().flatMap(stage -> stage.buffers().stream()).distinct().toList();
  }
}
