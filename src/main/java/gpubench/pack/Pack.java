package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A validated pack, held in memory, so that what runs is what the digest covers. */
public final class Pack {

  /** The newest format of pack.json that this gpubench reads and writes. */
  static final int FORMAT = 1;

  private final String name;
  private final String sha256;
  private final Map<String, String> fileSha256;
  private final PackSpec spec;
  private final Snapshot snapshot;
  // The pack before --set changed it. Only titles need it, so it is not sent to a child process.
  private final @Nullable Pack unrevised;

  Pack(PackFiles files) {
    this(files, Map.of(), null);
  }

  /**
   * Reads and validates a pack. The {@code replaced} texts stand in for the files of their names.
   */
  Pack(PackFiles files, Map<String, String> replaced, @Nullable Pack unrevised) {
    this.unrevised = unrevised;
    PackContents contents = new PackContents(files, replaced);
    Field manifest = contents.json(Packs.MANIFEST);
    int format = manifest.get("format").integer(1, Integer.MAX_VALUE);
    if (format > FORMAT) {
      throw manifest
          .get("format")
          .error("is %s, and this gpubench reads up to %s. Use a newer gpubench.", format, FORMAT);
    }
    Field family = manifest.get("family");
    spec = Families.named(family.text(), family.origin()).read(manifest, contents);
    name = checkName(manifest.get("name").text(), manifest.get("name").origin());
    snapshot = contents.snapshot();
    fileSha256 = contents.sha256ByName();
    // The pack's digest is that of the lines which sha256sum prints for its files, in name order.
    StringBuilder sums = new StringBuilder();
    fileSha256.forEach((file, digest) -> sums.append(digest + "  " + file + "\n"));
    sha256 = Sha256.hex(sums.toString().getBytes(UTF_8));
  }

  /** Checks the name of a pack, a file or a shape. {@code origin} is where it was written. */
  @CanIgnoreReturnValue
  static String checkName(String name, String origin) {
    if (name.isBlank() || name.length() > 100 || !Text.oneLine(name).equals(name)) {
      throw Text.invalid(origin, name, "one line of 1 to 100 characters");
    }
    return name;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Pack from(Snapshot snapshot) {
    return new Pack(snapshot);
  }

  @JsonValue
  Snapshot snapshot() {
    return snapshot;
  }

  Pack unrevised() {
    return unrevised == null ? this : unrevised;
  }

  public String name() {
    return name;
  }

  /** Returns the parameters that --set has changed, or "". */
  public String changes() {
    return snapshot.changes();
  }

  public String sha256() {
    return sha256;
  }

  /**
   * Returns a digest of how the pack describes its hash, whatever its kernels: of its reference, or
   * else of its first vector. A run also stores a custom pack's answers, which tell more.
   */
  public String hashId() {
    Vectors.Warp first = vectors().warps().getFirst();
    return Sha256.hex(
        algorithm()
            .map(Algorithm::identity)
            .orElseGet(
                () ->
                    String.join(
                        " ", first.header(), Text.hex(first.nonce()), first.hashes().getFirst()))
            .getBytes(UTF_8));
  }

  public Map<String, String> fileSha256() {
    return fileSha256;
  }

  public PackSpec spec() {
    return spec;
  }

  public Optional<Algorithm> algorithm() {
    return Optional.ofNullable(spec.algorithm());
  }

  public Vectors vectors() {
    return spec.vectors();
  }

  public List<Shape> shapes() {
    return spec.shapes();
  }

  /** The size at which it is gated. */
  public int datasetMib() {
    return spec.datasetMib();
  }

  public long datasetBytes(int mib) {
    return algorithm().map(algorithm -> algorithm.datasetBytes(mib)).orElse((long) mib << 20);
  }

  /** Why it cannot run at that size. */
  public Optional<String> objectionTo(int mib) {
    if (mib == datasetMib()) {
      return Optional.empty();
    }
    if (mib <= spec.maxDatasetMib()) {
      return algorithm().flatMap(algorithm -> algorithm.objectionTo(mib));
    }
    if (usesPerHashMemory()) {
      return Optional.of(
          "a hash of pack "
              + name
              + " has at most "
              + spec.maxDatasetMib()
              + " MiB, which is three quarters of Java's heap");
    }
    return Optional.of(
        datasetMib() == 0
            ? "pack " + name + " has no dataset"
            : spec.maxDatasetMib() == 0
                ? "the hash kernel of pack " + name + " is not given the dataset's size"
                : String.format(
                    "the dataset of pack %s has at most %s MiB", name, spec.maxDatasetMib()));
  }

  public Recipe recipe(Lane.Name lane) {
    requireKernelsFor(lane);
    return requireNonNull(spec.recipes().get(lane));
  }

  public void requireKernelsFor(Lane.Name lane) {
    if (!spec.recipes().containsKey(lane)) {
      throw new BadInputException(
          "pack %s has no kernel for the %s lane. Add one to its pack.json, or choose the other"
              + " --lane.",
          name, Text.word(lane));
    }
  }

  /** The bytes of a hash that meet a target, which leaves out a mix digest. */
  public int hashBytes() {
    return algorithm()
        .map(Algorithm::hashBytes)
        .orElseGet(() -> vectors().warps().getFirst().hashes().getFirst().length() / 2);
  }

  /** Whether one stored dataset can serve both. */
  public boolean sharesDatasetWith(Pack other) {
    return guarantees(Guarantee.SEPARATE_DATASET)
        && other.guarantees(Guarantee.SEPARATE_DATASET)
        && algorithm()
            .map(Algorithm::datasetKey)
            .equals(other.algorithm().map(Algorithm::datasetKey))
        && fillSource().equals(other.fillSource());
  }

  private Source fillSource() {
    Shape shape = shapes().getFirst();
    return spec.sources()
        .of("", Role.FILL, mainKernel(Role.FILL, shape.requires().lane()), shape, datasetMib());
  }

  /** Returns where the hash's memory lies, which is the same on every lane. */
  public MemoryKind memory() {
    return spec.recipes().values().iterator().next().memory();
  }

  /** Whether each hash fills its own memory, so that the pack's size is the memory of one hash. */
  public boolean usesPerHashMemory() {
    return memory() == MemoryKind.PER_HASH;
  }

  /** Returns the memory traffic of one hash at that size and in that variant, if it is known. */
  public Optional<Algorithm.Reads> reads(int mib, Shape variant) {
    if (spec.algorithm() instanceof BuiltInAlgorithm algorithm
        && algorithm.reads().equals(spec.reads())) {
      // A custom kernel's macros may mean anything, whatever their names.
      return Optional.of(algorithm.reads(mib, usesPerHashMemory() ? variant.defines() : Map.of()));
    }
    return Optional.ofNullable(spec.reads());
  }

  /** Whether its kernels promise that on every lane. */
  public boolean guarantees(Guarantee guarantee) {
    return spec.recipes().values().stream().allMatch(recipe -> recipe.guarantees(guarantee));
  }

  /** Returns the programs that it has on a lane. */
  public List<Role> roles(Lane.Name lane) {
    return Stream.concat(Stream.of(Role.FILL), recipe(lane).hashes().keySet().stream().sorted())
        .filter(role -> !kernels(role, lane).isEmpty())
        .toList();
  }

  /** Returns the entry points of one program. */
  public List<Invocation> kernels(Role role, Lane.Name lane) {
    return role.equals(Role.FILL) ? recipe(lane).fillKernels() : recipe(lane).hash(role).stages();
  }

  /**
   * Returns the kernel that stands for a program: the last of those with the longest source, or the
   * one that runs in steps.
   */
  public Invocation mainKernel(Role role, Lane.Name lane) {
    List<Invocation> kernels =
        role.equals(Role.FILL) && !recipe(lane).setup().isEmpty()
            ? recipe(lane).setup().stream().map(Recipe.SetupKernel::invocation).toList()
            : kernels(role, lane);
    Shape shape =
        shapes().stream()
            .filter(each -> each.requires().lane() == lane)
            .findFirst()
            .orElse(shapes().getFirst());
    return Collections.max(
        kernels.reversed(),
        Comparator.comparing((Invocation kernel) -> kernel.steps() != null)
            .thenComparingInt(
                kernel ->
                    spec
                        .sources()
                        .of("", role, kernel, shape, datasetMib())
                        .files()
                        .values()
                        .stream()
                        .mapToInt(String::length)
                        .sum()));
  }

  /** A custom pack's kernels go by the names that its manifest has for them. */
  public String title(Role role) {
    Map<Role, String> names =
        guarantees(Guarantee.KNOWN_ARGUMENTS)
            ? Map.of()
            : Map.of(Role.FILL, "setup", Role.HONEST, "hash");
    return "the " + names.getOrDefault(role, role.name()) + " kernel of pack " + name;
  }

  /** Returns the source of the main kernel at the pack's own size. */
  public Source source(Role role, Shape shape) {
    return spec.sources()
        .of(title(role), role, mainKernel(role, shape.requires().lane()), shape, datasetMib());
  }

  /** Returns each source that is compiled apart, with the kernels that come from it. */
  public Map<Source, List<Invocation>> sources(Role role, Shape shape, int datasetMib) {
    return kernels(role, shape.requires().lane()).stream()
        .collect(
            Collectors.groupingBy(
                kernel -> spec.sources().of(title(role), role, kernel, shape, datasetMib),
                LinkedHashMap::new,
                Collectors.toList()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Pack pack && pack.sha256.equals(sha256);
  }

  @Override
  public int hashCode() {
    return sha256.hashCode();
  }

  /** The shape of that name, or with no name the first that suits the features. */
  public Shape shapeFor(List<Feature> features, @Nullable String shapeName) {
    return suitableShape(features, shapeName, "--shape");
  }

  private Shape suitableShape(List<Feature> features, @Nullable String shapeName, String origin) {
    requireKernelsFor(features.getFirst().lane());
    List<Shape> suitable =
        shapes().stream().filter(shape -> features.contains(shape.requires())).toList();
    if (suitable.isEmpty()) {
      throw new BadInputException(
          "pack %s has no shape for this device. Add one to its pack.json that requires %s.",
          name, features.stream().map(Text::word).collect(Collectors.joining(" or ")));
    }
    return suitable.stream()
        .filter(shape -> shapeName == null || shape.name().equals(shapeName))
        .findFirst()
        .orElseThrow(
            () ->
                Text.invalid(
                    origin,
                    String.valueOf(shapeName),
                    String.format(
                        "a shape of pack %s that suits this device: %s",
                        name,
                        suitable.stream().map(Shape::name).collect(Collectors.joining(", ")))));
  }

  /** Fails unless a device with those features can run that variant. */
  public void requireVariant(
      List<Feature> features, @Nullable String shapeName, Variant variant, String origin) {
    shapeFor(features, shapeName, variant, origin);
  }

  /** Returns the variant's shape, the named one or the first that suits, with its settings. */
  public Shape shapeFor(
      List<Feature> features, @Nullable String shapeName, Variant variant, String origin) {
    Shape shape =
        variant.shape() == null
            ? shapeFor(features, shapeName)
            : suitableShape(features, variant.shape(), "the shape in " + origin);
    for (Map.Entry<String, Integer> setting : variant.settings().entrySet()) {
      shape = shape.with(setting.getKey(), setting.getValue(), origin);
    }
    return shape;
  }

  /** Whether this pack's own candidates include a variant that was chosen for another pack. */
  public boolean offers(List<Feature> features, Variant variant) {
    return shapes().stream()
        .anyMatch(
            shape ->
                shape.name().equals(variant.shape())
                    && features.contains(shape.requires())
                    && shape.offers(variant.settings()));
  }
}
