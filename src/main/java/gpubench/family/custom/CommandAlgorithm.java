package gpubench.family.custom;

import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Reference;
import java.util.List;
import java.util.TreeMap;

/**
 * A hash that the pack's own program computes. Where only a found list says how long a hash is, its
 * answers may be longer than {@code hashBytes}, and {@code exactLength} is false.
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
  public int mixBytes() {
    return 0;
  }

  @Override
  public Reference newReference() {
    return new CommandReference(this);
  }

  @Override
  public String referenceName() {
    return String.join(" ", command.words());
  }

  @Override
  public String identity() {
    return String.join(
        " ",
        "command",
        String.join(" ", command.words()),
        String.join(" ", fileSha256),
        new TreeMap<>(command.parameters()).toString());
  }
}
