package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.StorePart;
import gpubench.device.BindingName;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Checks many kernel variants against their packs' vectors. They share one process, because
 * starting a process takes longer than most checks.
 */
public final class EachVariant {
  private EachVariant() {}

  /**
   * Each variant is a pack's folder, a role and settings, such as "ethash inline group_size=32". A
   * partial kernel finds 70% of the dataset stored.
   */
  public static void assertRight(
      Cli device, Lane.Name lane, BindingName binding, String... variants)
      throws IOException, InterruptedException {
    assertThat(
            device
                .running(EachVariant.class)
                .run(lane + " " + binding, (Object[]) variants)
                .expect(0)
                .out()
                .lines())
        .containsExactlyElementsOf(
            Stream.of(variants).map(variant -> variant + ": right").toList());
  }

  static void main(String[] args) {
    Map<Pack, PackHandle> handles = new HashMap<>();
    try (Bench bench =
        TestDevices.firstOf(Lane.Name.valueOf(args[0]), BindingName.valueOf(args[1]))) {
      for (String each : List.of(args).subList(2, args.length)) {
        String[] words = each.split(" ", -1);
        Pack pack = Packs.inFolder(Path.of(words[0]));
        Variant variant = Variant.parse(words[2]).orElseThrow();
        System.out.println(
            each
                + ": "
                + verdict(
                    bench,
                    pack,
                    handles.computeIfAbsent(pack, bench::load),
                    new Role(words[1]),
                    variant));
      }
    }
  }

  /** Returns "right", or the variant's first difference from one warp of the pack's vectors. */
  public static String verdict(
      Bench bench, Pack pack, PackHandle handle, Role role, Variant variant) {
    bench.call(new Build(handle, role, variant));
    bench.call(new StorePart(handle, 700_000));
    Vectors.Warp warp = pack.vectors().warps().get(1);
    List<String> hashes =
        bench.call(
            new HashNonces(
                handle, role, pack.sizeMib(), warp.header(), warp.nonce(), warp.hashes().size()));
    return warp.firstDifference(hashes).orElse("right");
  }
}
