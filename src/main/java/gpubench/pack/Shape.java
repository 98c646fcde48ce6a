package gpubench.pack;

import gpubench.device.Feature;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One way to lay the nonces out on a device. It suits any device that has the feature. {@code
 * tuning} is what the search tries, and {@code inlineTuning} what it tries for the inline kernel.
 * {@code partial} has the settings in which the partial kernel differs from that one. An {@code
 * l2FetchBytes} of 0 leaves that to the driver.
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

  /** The values worth trying for each setting, and the other shapes worth trying. */
  public record Candidates(Map<String, List<Integer>> settings, List<String> rivals) {
    public static final Candidates NONE = new Candidates(Map.of(), List.of());
  }

  /** A shape with one variant. */
  public static Shape untuned(
      String name,
      Feature requires,
      int groupSize,
      int noncesPerThread,
      Map<String, Integer> defines) {
    return new Shape(
        name,
        requires,
        groupSize,
        noncesPerThread,
        0,
        defines,
        Candidates.NONE,
        Candidates.NONE,
        Map.of());
  }

  Shape withTuning(Candidates honest, Candidates inline, Map<String, Integer> ofThePartial) {
    return new Shape(
        name,
        requires,
        groupSize,
        noncesPerThread,
        l2FetchBytes,
        defines,
        honest,
        inline,
        ofThePartial);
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

  /** The macros that stand ahead of the source. */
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

  /** The name and every tunable setting, in the form that pins them. */
  public Variant variant() {
    Map<String, Integer> settings = new LinkedHashMap<>();
    settings.put(GROUP_SIZE, groupSize);
    settings.put(LANES_PER_THREAD, noncesPerThread);
    defines.forEach(
        (macro, value) -> {
          if (tuning.settings().containsKey(macro)) {
            settings.put(macro, value);
          }
        });
    if (l2FetchBytes != 0) {
      settings.put(L2_FETCH_BYTES, l2FetchBytes);
    }
    return new Variant(name, settings);
  }

  void requireSettable(String spelling, int value, String origin) {
    with(spelling, value, origin);
  }

  /** {@code origin} is where the setting was written. */
  public Shape with(String spelling, int value, String origin) {
    String setting = canonical(spelling);
    Optional<String> wanted = objection(setting, value);
    if (wanted.isPresent()) {
      throw Text.invalid(origin, spelling + "=" + value, wanted.get());
    }
    Map<String, Integer> macros = new TreeMap<>(defines);
    macros.replace(setting, value);
    return new Shape(
        name,
        requires,
        setting.equals(GROUP_SIZE) ? value : groupSize,
        setting.equals(LANES_PER_THREAD) ? value : noncesPerThread,
        setting.equals(L2_FETCH_BYTES) ? value : l2FetchBytes,
        macros,
        tuning,
        inlineTuning,
        partial);
  }

  /** A custom pack's manifest says nonces_per_thread for the same setting. */
  static String canonical(String setting) {
    return setting.equals("nonces_per_thread") ? LANES_PER_THREAD : setting;
  }

  /** Whether the pack itself offers every one of these settings. */
  boolean offers(Map<String, Integer> settings) {
    return settings.entrySet().stream()
        .allMatch(
            setting ->
                setting.getValue().equals(variant().settings().get(setting.getKey()))
                    || tuning
                        .settings()
                        .getOrDefault(setting.getKey(), List.of())
                        .contains(setting.getValue()));
  }

  private Optional<String> objection(String setting, int value) {
    boolean cuda = requires == Feature.CUDA;
    if (setting.equals(GROUP_SIZE) || setting.equals(LANES_PER_THREAD)) {
      return Optional.of("a size from 1 to " + MAX_SIZE).filter(_ -> value < 1 || value > MAX_SIZE);
    }
    if (setting.equals(L2_FETCH_BYTES) && cuda) {
      return Optional.of("32, 64 or 128 bytes").filter(_ -> !List.of(32, 64, 128).contains(value));
    }
    Stream<String> known =
        Stream.concat(
            Stream.of(GROUP_SIZE, LANES_PER_THREAD, L2_FETCH_BYTES).limit(cuda ? 3 : 2),
            defines.keySet().stream());
    return Optional.of(
            "a setting of the shape " + name + ": " + known.collect(Collectors.joining(", ")))
        .filter(_ -> !defines.containsKey(setting));
  }
}
