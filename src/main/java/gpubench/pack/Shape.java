package gpubench.pack;

import gpubench.device.Feature;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One way to lay a pack's nonces out on a device's threads, with a value for each of its settings.
 *
 * <p>A pack lists several shapes, such as "cuda", "cpu" and "local", and the first that suits the
 * device is used. A kernel sees the settings as macros, through {@link #prelude}. The tuner makes
 * variants of a shape by changing one setting at a time:
 *
 * <pre>{@code
 * Shape wider = shape.with("group_size", 256, "--tune");
 * }</pre>
 *
 * @param requires the feature that a device must have to run it
 * @param l2FetchBytes what a miss in CUDA's L2 cache fetches, or 0 to leave that to the driver
 * @param tuning the values that the tuner tries for the honest kernel
 * @param inlineTuning the values that it tries for the inline kernel
 * @param partial the settings in which the partial kernel differs from the inline kernel
 */
public record Shape(
    String name,
    Feature requires,
    int groupSize,
    int noncesPerThread,
    int l2FetchBytes,
    Map<String, Integer> defines,
    Candidates tuning,
    Candidates inlineTuning,
    Map<String, Integer> partial) {
  public static final int MAX_SIZE = 1024;

  static final String GROUP_SIZE = "group_size";
  static final String LANES_PER_THREAD = "lanes_per_thread";
  static final String L2_FETCH_BYTES = "l2_fetch_bytes";
  private static final String NONCES_PER_THREAD = "nonces_per_thread";

  /** The values worth trying for each setting, and the other shapes worth trying. */
  public record Candidates(Map<String, List<Integer>> settings, List<String> rivals) {
    public static final Candidates NONE = new Candidates(Map.of(), List.of());
  }

  /** Returns a shape that offers the tuner nothing to try. */
  public static Shape untuned(
      String name,
      Feature requires,
      int groupSize,
      int noncesPerThread,
      Map<String, Integer> defines) {
    Candidates none = Candidates.NONE;
    return new Shape(name, requires, groupSize, noncesPerThread, 0, defines, none, none, Map.of());
  }

  Shape withTuning(Candidates honest, Candidates inline, Map<String, Integer> partial) {
    return new Shape(
        name, requires, groupSize, noncesPerThread, l2FetchBytes, defines, honest, inline, partial);
  }

  /** Returns this shape with the candidates of that program as its {@code tuning}. */
  public Shape tunedAs(Role role) {
    if (role.equals(Role.PARTIAL)) {
      Shape shape = tunedAs(Role.INLINE);
      for (Map.Entry<String, Integer> setting : partial.entrySet()) {
        shape = shape.with(setting.getKey(), setting.getValue(), role.name());
      }
      return shape;
    }
    return role.equals(Role.INLINE) ? withTuning(inlineTuning, inlineTuning, partial) : this;
  }

  /** Adds this variant's settings to the variables. */
  public Scope in(Scope scope) {
    return scope
        .with(Variable.GROUP_SIZE, groupSize)
        .with(Variable.NONCES_PER_THREAD, noncesPerThread)
        .withMacros(defines);
  }

  public Scope settings() {
    return in(Scope.of(""));
  }

  /** Returns the #define lines that go ahead of the source. */
  public String prelude() {
    Map<String, Integer> macros = new TreeMap<>(defines);
    macros.put("GROUP_SIZE", groupSize);
    macros.put("LANES_PER_THREAD", noncesPerThread);
    return prelude(macros);
  }

  public static String prelude(Map<String, ?> macros) {
    return macros.entrySet().stream()
        .map(macro -> "#define " + macro.getKey() + " " + macro.getValue() + "\n")
        .collect(Collectors.joining());
  }

  /** Returns the name and every tunable setting, in the form that --tune accepts. */
  public Variant variant() {
    Map<String, Integer> settings = new LinkedHashMap<>();
    settings.put(GROUP_SIZE, groupSize);
    settings.put(LANES_PER_THREAD, noncesPerThread);
    for (Map.Entry<String, Integer> macro : defines.entrySet()) {
      if (tuning.settings().containsKey(macro.getKey())) {
        settings.put(macro.getKey(), macro.getValue());
      }
    }
    if (l2FetchBytes != 0) {
      settings.put(L2_FETCH_BYTES, l2FetchBytes);
    }
    return new Variant(name, settings);
  }

  /** Returns every name that a {@link Variant} of this shape can give a value. */
  public List<String> namesInAVariant() {
    List<String> names = new ArrayList<>(List.of(Variant.SHAPE, NONCES_PER_THREAD));
    names.addAll(settingNames());
    return names;
  }

  private List<String> settingNames() {
    List<String> names = new ArrayList<>(List.of(GROUP_SIZE, LANES_PER_THREAD));
    if (requires == Feature.CUDA) {
      names.add(L2_FETCH_BYTES);
    }
    names.addAll(defines.keySet());
    return names;
  }

  /** Changes one setting. {@code origin} says where it was written, for the error if it is bad. */
  public Shape with(String spelling, int value, String origin) {
    String setting = canonical(spelling);
    String wanted = expectedIfInvalid(setting, value);
    if (wanted != null) {
      throw Text.invalid(origin, spelling + "=" + value, wanted);
    }
    Map<String, Integer> macros = new TreeMap<>(defines);
    macros.replace(setting, value);
    int group = setting.equals(GROUP_SIZE) ? value : groupSize;
    int nonces = setting.equals(LANES_PER_THREAD) ? value : noncesPerThread;
    int fetch = setting.equals(L2_FETCH_BYTES) ? value : l2FetchBytes;
    return new Shape(name, requires, group, nonces, fetch, macros, tuning, inlineTuning, partial);
  }

  /** A custom pack's manifest says nonces_per_thread for the same setting. */
  static String canonical(String setting) {
    return setting.equals(NONCES_PER_THREAD) ? LANES_PER_THREAD : setting;
  }

  /** Whether the pack itself offers every one of these settings. */
  boolean offers(Map<String, Integer> settings) {
    Map<String, Integer> usual = variant().settings();
    for (Map.Entry<String, Integer> setting : settings.entrySet()) {
      List<Integer> candidates = tuning.settings().getOrDefault(setting.getKey(), List.of());
      Integer value = setting.getValue();
      if (!value.equals(usual.get(setting.getKey())) && !candidates.contains(value)) {
        return false;
      }
    }
    return true;
  }

  /** Returns what the setting must be, or null if it may have that value. */
  private @Nullable String expectedIfInvalid(String setting, int value) {
    if (!settingNames().contains(setting)) {
      return "a setting of the shape " + name + ": " + String.join(", ", settingNames());
    }
    return switch (setting) {
      case GROUP_SIZE, LANES_PER_THREAD ->
          value >= 1 && value <= MAX_SIZE ? null : "a size from 1 to " + MAX_SIZE;
      case L2_FETCH_BYTES -> List.of(32, 64, 128).contains(value) ? null : "32, 64 or 128 bytes";
      default -> null;
    };
  }
}
