package gpubench.family.custom;

import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Reference;
import java.util.List;
import java.util.TreeMap;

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
    String files = String.join(" ", fileSha256);
    return "command " + referenceName() + " " + files + " " + new TreeMap<>(command.parameters());
  }
}
