package gpubench.pack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.PackFiles.Snapshot;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.OwnMemoryAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pack that differs from another in some parameters, for --set, for --vary and for a pack's
 * later programs. The pack's folder stays as it is: a revision is a copy of its files in memory.
 * The pack's {@link Family} edits that copy and rewrites what depends on the parameters, such as
 * the vectors and any generated source. The copy is then read and validated like any other pack.
 *
 * <pre>{@code
 * Pack cheaper = Revision.of(argon2, List.of(new Setting("--set", "passes=1")));
 * }</pre>
 */
public final class Revision {
  private static final String DATASET_MIB = "dataset_mib";
  private static final String NUMBER = "-?\\d{1,18}";

  /** Gives the CPU reference that computes the new vectors. */
  final Function<Algorithm, Reference> references;

  /** How long the last {@link #generate} took. */
  double generateMs;

  private final Pack original;
  private final Map<String, String> texts;
  private final Field manifest;
  private final Family family;
  private boolean runsGenerator = true;

  Revision(Pack original, Function<Algorithm, Reference> references) {
    this.original = original;
    this.references = references;
    texts = new TreeMap<>(original.snapshot().texts());
    manifest = original.snapshot().json(Packs.MANIFEST);
    family = Families.named(manifest.get("family").text(), manifest.origin());
  }

  private Revision(Pack original) {
    this(original, Revision::hashesOfZeros);
  }

  /** Applies a list of NAME=VALUE. */
  public static Pack of(Pack pack, List<Setting> assignments) {
    return of(pack, assignments, Algorithm::newReference);
  }

  /** Applies a list of NAME=VALUE, and computes the new vectors with the given CPU references. */
  public static Pack of(
      Pack pack, List<Setting> assignments, Function<Algorithm, Reference> references) {
    Revision draft = new Revision(pack, references);
    Map<String, Setting> values = draft.parse(assignments);
    try {
      return draft.withValues(values);
    } catch (Reference.Missing e) {
      throw e;
    } catch (BadInputException e) {
      boolean namesTheOption =
          values.values().stream().anyMatch(value -> e.getMessage().startsWith(value.origin()));
      throw namesTheOption ? e : blameOptions(pack, values, e);
    }
  }

  /**
   * Applies a list of NAME=VALUE without the cost of computing vectors. The result can be validated
   * and described, but its vectors are all zeros, so it fails any gate.
   */
  public static Pack previewWithoutVectors(Pack pack, List<Setting> assignments) {
    return of(pack, assignments, Revision::hashesOfZeros);
  }

  /** Returns the names of the parameters that can be changed. */
  public static List<String> settable(Pack pack) {
    Revision draft = new Revision(pack);
    return draft.family.settable(draft.manifest);
  }

  /**
   * Splits lists of the form NAME=VALUE,NAME=VALUE into their assignments. Refuses a name that
   * occurs twice.
   */
  public static List<Setting> assignmentsIn(List<Setting> lists) {
    Map<String, Setting> byName = new LinkedHashMap<>();
    for (Setting list : lists) {
      // A seed may hold a comma, so only a comma before another NAME= ends a value.
      for (String text : list.text().split(",(?=\\s*[\\w-]+\\s*=)", -1)) {
        Setting assignment = new Setting(list.origin(), text);
        Setting earlier = byName.put(nameIn(assignment), assignment);
        if (earlier != null) {
          throw assignment.invalid(
              Text.oneLine(
                  "left out, since "
                      + earlier.origin()
                      + " "
                      + earlier.text()
                      + " gives that parameter a value already"));
        }
      }
    }
    return List.copyOf(byName.values());
  }

  /** Returns the name in NAME=VALUE, in which - and _ mean the same. */
  public static String nameIn(Setting assignment) {
    return assignment.text().split("=", 2)[0].strip().replace('-', '_');
  }

  /** Returns a parameter's value as the pack's manifest has it, such as 1024 for "1MiB". */
  public static Optional<String> valueOf(Pack pack, String name) {
    return Optional.ofNullable(new Revision(pack).value(name));
  }

  /** Whether the parameter sets the size of the pack's dataset, or of one hash's memory. */
  public static boolean setsTheSize(Pack pack, String name) {
    return new Revision(pack).setsTheSize(name);
  }

  private static Reference hashesOfZeros(Algorithm algorithm) {
    String zeros = "00".repeat(algorithm.hashBytes() + algorithm.mixBytes());
    return (_, _, count, _) -> Collections.nCopies(count, zeros);
  }

  /** Returns each value by its parameter's name, with an origin such as "--vary lanes". */
  private Map<String, Setting> parse(List<Setting> assignments) {
    List<String> known = family.settable(manifest);
    Map<String, Setting> values = new TreeMap<>();
    for (Setting assignment : assignments) {
      String[] parts = assignment.text().split("=", 2);
      String name = nameIn(assignment);
      if (known.isEmpty()) {
        throw assignment.invalid("left out, since pack " + original.name() + " has no parameters");
      }
      if (parts.length < 2 || !known.contains(name)) {
        String names = String.join(", ", known);
        throw assignment.invalid(
            "NAME=VALUE, with a parameter of pack " + original.name() + ": " + names);
      }
      values.put(name, new Setting(assignment.origin() + " " + name, parts[1]));
    }
    List<String> sizes = values.keySet().stream().filter(this::setsTheSize).toList();
    if (sizes.contains(DATASET_MIB) && sizes.size() > 1) {
      throw new BadInputException(
          "%s each set the dataset size of pack %s. Leave out %s, or the others.",
          String.join(" and ", sizes), original.name(), DATASET_MIB);
    }
    return values;
  }

  /** Returns the revised pack, whose title lists the values that differ from the original's. */
  private Pack withValues(Map<String, Setting> values) {
    if (values.entrySet().stream()
        .allMatch(each -> each.getValue().text().equals(value(each.getKey())))) {
      return original;
    }
    family.revise(this, values);
    Revision before = new Revision(original);
    Map<String, String> changed = new TreeMap<>();
    for (String name : values.keySet()) {
      String value = value(name);
      if (value != null && !value.equals(before.value(name))) {
        changed.put(name, value);
      }
    }
    return changed.isEmpty() ? original : toPack(Packs.assignments(changed), original.unrevised());
  }

  /** Returns the revised pack, with no list of changes in its title. */
  Pack apply(Map<String, Setting> values) {
    family.revise(this, values);
    return toPack("", null);
  }

  private Pack toPack(String changes, @Nullable Pack unrevised) {
    texts.put(Packs.MANIFEST, Json.pretty(json()));
    Snapshot files = original.snapshot();
    Snapshot revised =
        new Snapshot(
            files.prefix(),
            files.location(),
            texts,
            files.dataFiles(),
            changes,
            files.showsEveryLog());
    return new Pack(revised, Map.of(), unrevised);
  }

  /** Looks in all three places where a custom pack's manifest holds values that --set changes. */
  private @Nullable String value(String name) {
    JsonNode value = json().path("parameters").path(name);
    if (value.isMissingNode() && name.equals(DATASET_MIB)) {
      value = json().path(DATASET_MIB);
    }
    if (value.isMissingNode()) {
      value = json().path(PackSpec.REFERENCE).path(name);
    }
    return value.isMissingNode() ? null : value.asText();
  }

  private boolean setsTheSize(String name) {
    if (original.spec().algorithm() instanceof OwnMemoryAlgorithm algorithm) {
      return name.equals(algorithm.sizeParameter());
    }
    // A custom pack's size may be an expression of its parameters.
    return name.equals(DATASET_MIB)
        || List.of(json().path(DATASET_MIB).asText().split("\\W+", -1)).contains(name);
  }

  /**
   * Explains values that made some other field of the manifest invalid. The error names the options
   * that the user gave and, where changing one number is enough, a value that works.
   */
  private static BenchException blameOptions(
      Pack pack, Map<String, Setting> values, BadInputException refusal) {
    boolean manifestIsInvalid = !isValid(pack, values);
    List<String> options = new ArrayList<>();
    for (Map.Entry<String, Setting> value : values.entrySet()) {
      String name = value.getKey();
      String option = value.getValue().origin() + "=" + Text.oneLine(value.getValue().text());
      Long working = manifestIsInvalid ? nearestValid(pack, values, name) : null;
      if (working != null) {
        return refusal.withMessage(
            "%s does not suit pack %s, though %s=%s would: %s",
            option, pack.name(), name, working, refusal.getMessage());
      }
      options.add(option);
    }
    return refusal.withMessage("with %s: %s", String.join(" and ", options), refusal.getMessage());
  }

  /**
   * Bisects between the pack's own value and the refused one, since a custom pack's fields are
   * arbitrary expressions of its parameters. Returns null if changing this one number is not
   * enough.
   */
  private static @Nullable Long nearestValid(Pack pack, Map<String, Setting> values, String name) {
    Map<String, Setting> tried = new TreeMap<>(values);
    LongPredicate works =
        number -> {
          tried.put(name, new Setting(name, String.valueOf(number)));
          return isValid(pack, tried);
        };
    String own = valueOf(pack, name).orElse("");
    String refused = requireNonNull(values.get(name)).text().strip();
    if (!own.matches(NUMBER) || !refused.matches(NUMBER) || !works.test(Long.parseLong(own))) {
      return null;
    }
    long good = Long.parseLong(own);
    long bad = Long.parseLong(refused);
    while (Math.abs(bad - good) > 1) {
      long middle = (good + bad) / 2;
      if (works.test(middle)) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    return good;
  }

  /** Whether the manifest is valid with those values. This runs no reference and no generator. */
  private static boolean isValid(Pack pack, Map<String, Setting> values) {
    Revision trial = new Revision(pack);
    trial.runsGenerator = false;
    try {
      trial.apply(values);
      return true;
    } catch (BenchException _) {
      return false;
    }
  }

  public Pack original() {
    return original;
  }

  /** Returns the manifest for reading, with every change so far. */
  public Field manifest() {
    return manifest;
  }

  /** Returns the manifest for editing in place. */
  public ObjectNode json() {
    return (ObjectNode) manifest.node();
  }

  /** Returns the folder in which the pack's commands start. */
  public URI location() {
    return original.snapshot().location();
  }

  /** Adds or replaces one of the pack's files. */
  public void put(String name, String text) {
    texts.put(name, text);
  }

  /** Replaces the source files that depend on the parameters, and times their generator. */
  public void generate(Supplier<Map<String, String>> generator) {
    if (!runsGenerator) {
      return;
    }
    long start = System.nanoTime();
    texts.putAll(generator.get());
    generateMs = (System.nanoTime() - start) / 1e6;
  }
}
