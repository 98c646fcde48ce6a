package gpubench.testing;

import gpubench.child.probe.ProbeSources;
import gpubench.device.Feature;
import gpubench.device.Source;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists all the kernels that gpubench ships, for tests that try each on a compiler or a driver. */
public final class EveryKernel {
  // These settings change how a kernel is launched, but select no other code.
  private static final Set<String> LAUNCH_SETTINGS = Set.of("group_size", "l2_fetch_bytes");

  private EveryKernel() {}

  /**
   * Writes a small pack of each built-in family into the folder. A family gets a second pack where
   * a parameter selects other code.
   */
  public static List<Pack> writeBuiltIn(Path folder) {
    List<Pack> packs = new ArrayList<>();
    packs.add(Packs.inFolder(TestPacks.copyOfTiny(folder.resolve("tiny-mh"))));
    packs.add(Packs.inFolder(TestPacks.closedForm(folder.resolve("small-cf"))));
    for (String family : List.of("ethash", "kawpow", "fishhash", "autolykos2")) {
      packs.add(TestPacks.make(folder.resolve(family), family, "--dataset-mib 1"));
    }
    packs.add(TestPacks.make(folder.resolve("argon2"), "argon2", "--memory-kib 64 --passes 2"));
    packs.add(TestPacks.make(folder.resolve("scrypt"), "scrypt", "--n 64 --r 2 --p 2"));
    // A GPU cannot keep blocks of this size in registers.
    packs.add(TestPacks.make(folder.resolve("wide-scrypt"), "scrypt", "--n 16 --r 9"));
    return packs;
  }

  /** Writes the starter pack and a copy of each example into the folder. */
  public static List<Pack> writeCustom(Path folder) throws IOException {
    List<Pack> packs = new ArrayList<>();
    packs.add(TestPacks.make(folder.resolve("starter"), "custom", "--dataset-mib 1"));
    for (Path example : Folders.list(Path.of("examples"), "*")) {
      if (Files.isDirectory(example)) {
        packs.add(Packs.inFolder(TestPacks.copy(example, folder.resolve(example.getFileName()))));
      }
    }
    return packs;
  }

  /**
   * Returns a few variants of a program that between them have every value that the tuner may try.
   * Variant i has the i-th candidate of each setting.
   */
  public static Set<Shape> variants(Shape shape, Role role) {
    Set<Shape> variants = new LinkedHashSet<>(List.of(shape.tunedAs(role)));
    if (role.equals(Role.FILL)) {
      return variants;
    }
    Map<String, List<Integer>> settings =
        new LinkedHashMap<>(shape.tunedAs(role).tuning().settings());
    settings.keySet().removeAll(LAUNCH_SETTINGS);
    int longest = settings.values().stream().mapToInt(List::size).max().orElse(0);
    for (int i = 0; i < longest; i++) {
      Shape variant = shape;
      for (Map.Entry<String, List<Integer>> setting : settings.entrySet()) {
        List<Integer> values = setting.getValue();
        variant = variant.with(setting.getKey(), values.get(i % values.size()), "test");
      }
      variants.add(variant.tunedAs(role));
    }
    return variants;
  }

  /** Returns, by name, the sources of the shapes with that feature and of gpubench's own tools. */
  public static Map<String, Source> sources(List<Pack> packs, Feature feature) {
    Map<String, Source> sources = new LinkedHashMap<>();
    for (Pack pack : packs) {
      for (Shape shape : pack.shapes()) {
        if (shape.requires() == feature) {
          addPrograms(sources, pack, shape);
        }
      }
    }
    for (int readBytes : List.of(4, 1024)) {
      sources.put("the probe of " + readBytes + " bytes", ProbeSources.of(feature, readBytes));
    }
    for (String folder : List.of("checks", "custom", "serve")) {
      for (Path file : Folders.list(Path.of("kernels", folder), "*.c")) {
        String name = folder + "/" + file.getFileName();
        boolean forOpenClAlone = name.equals("custom/clear-local.c");
        if (!name.equals("custom/starter.c") && !(forOpenClAlone && feature == Feature.CUDA)) {
          String text = Shape.prelude(Map.of("GROUP_SIZE", 64)) + Packs.builtInProgram(name);
          sources.put(name, Source.of(name, text));
        }
      }
    }
    return sources;
  }

  private static void addPrograms(Map<String, Source> sources, Pack pack, Shape shape) {
    for (Role role : pack.roles(shape.requires().lane())) {
      for (Shape variant : variants(shape, role)) {
        pack.sources(role, variant, pack.sizeMib())
            .forEach(
                (source, kernels) ->
                    sources.put(
                        String.format(
                            "%s %s %s %s",
                            pack.name(), role, kernels.getFirst().entry(), variant.variant()),
                        source));
      }
    }
  }
}
