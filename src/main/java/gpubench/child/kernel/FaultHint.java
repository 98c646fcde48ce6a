package gpubench.child.kernel;

import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Words what to look at when one of a user's own kernels faults. gpubench's own kernels get no such
 * words.
 */
final class FaultHint {

  private FaultHint() {}

  static String forHash(Recipe recipe, List<Invocation> stages) {
    return sentence(
        recipe,
        stages,
        recipe.result() instanceof ResultLayout.Found
            ? "Check their sizes, and that the list of hits does not overflow: found.when_full says"
                + " what it can take."
            : "Check their sizes against the threads of a launch.");
  }

  static String forSetup(Recipe recipe, Invocation kernel) {
    return sentence(
        recipe,
        List.of(kernel),
        "Its launches are rounded up to whole groups, so it must stop at count, or its buffers be"
            + " padded with round_up.");
  }

  private static String sentence(Recipe recipe, List<Invocation> kernels, String advice) {
    List<String> buffers = new Pipeline(kernels, 0).buffers();
    return recipe.guarantees(Guarantee.KNOWN_ARGUMENTS)
        ? ""
        : String.format(
            "The last of the pack's kernels to run was %s, which may have gone outside %s. %s",
            kernels.stream()
                .map(kernel -> kernel.entry() + " (" + kernel.origin() + ")")
                .collect(Collectors.joining(" or ")),
            buffers.isEmpty() ? "its memory" : "the buffer " + String.join(" or ", buffers),
            advice);
  }
}
