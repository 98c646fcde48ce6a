package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.PackFiles.Snapshot;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pack is the unit that gpubench measures: a folder with a manifest (pack.json), the source of
 * GPU kernels, and test vectors. This class is a pack that has been read and validated. It holds
 * the text of every file, so the kernels that run are exactly those that its {@link #sha256}
 * covers.
 *
 * <p>A pack has a program for each {@link Role}: one that fills the dataset, the honest hash, and
 * any shortcuts. Each can be compiled in several {@link Shape}s, and a {@link Recipe} says how to
 * launch it:
 *
 * <pre>{@code
 * Pack pack = Packs.find("ethash", "--pack");
 * Shape shape = pack.shapeFor(deviceFeatures, null);
 * Source source = pack.source(Role.HONEST, shape);
 * Recipe recipe = pack.recipe(Lane.Name.CUDA);
 * }</pre>
 *
 * <p>In JSON a pack is a {@link Snapshot} of its files, from which the child JVM reads it again.
 */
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

  /** Reads and validates a pack. A {@code replaced} text stands in for the file of its name. */
  Pack(PackFiles files, Map<String, String> replaced, @Nullable Pack unrevised) {
    this.unrevised = unrevised;
    PackContents contents = new PackContents(files, replaced);
    Field manifest = contents.json(Packs.MANIFEST);
    Field declared = manifest.get("format");
    int format = declared.integer(1, Integer.MAX_VALUE);
    if (format > FORMAT) {
      throw declared.error(
          "is %s, and this gpubench reads up to %s. Use a newer gpubench.", format, FORMAT);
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
    return new Pack(snapshot, Map.of(), null);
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

  /** Returns its name for an error. A custom pack's folder is added if that has another name. */
  public String nameAndFolder() {
    String folder = snapshot.prefix().replaceFirst("/+$", "");
    boolean isPlain =
        guarantees(Guarantee.KNOWN_ARGUMENTS)
            || folder.equals(".")
            || ("/" + folder).endsWith("/" + name);
    return isPlain ? name : name + " (in " + Text.oneLine(folder) + ")";
  }

  /** Returns the values that --set has changed, such as "passes=1", or else "". */
  public String changes() {
    return snapshot.changes();
  }

  public String sha256() {
    return sha256;
  }

  /**
   * Returns a digest that identifies the hash function, whichever kernels compute it. It comes from
   * the pack's reference, or else from its first vector. Stored runs hold it, so it must not
   * change.
   */
  public String hashId() {
    Vectors.Warp first = vectors().warps().getFirst();
    String identity =
        spec.algorithm() != null
            ? spec.algorithm().identity()
            : String.join(" ", first.header(), Text.hex(first.nonce()), vectors().firstHash());
    return Sha256.hex(identity.getBytes(UTF_8));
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

  /** Returns the size at which it is gated. {@link MemoryKind} says what a size measures. */
  public int sizeMib() {
    return spec.datasetMib();
  }

  public long sizeBytes(int mib) {
    return algorithm().map(algorithm -> algorithm.datasetBytes(mib)).orElse((long) mib << 20);
  }

  /** Returns the reason why the pack cannot run at that size, if there is one. */
  public Optional<String> objectionTo(int mib) {
    int most = spec.maxDatasetMib();
    if (mib == sizeMib()) {
      return Optional.empty();
    }
    if (mib <= most) {
      return algorithm().flatMap(algorithm -> algorithm.objectionTo(mib));
    }
    String limit = "pack " + name + " has at most " + most + " MiB";
    if (usesPerHashMemory()) {
      return Optional.of("a hash of " + limit + ", which is three quarters of Java's heap");
    }
    if (sizeMib() == 0) {
      return Optional.of("pack " + name + " has no dataset");
    }
    if (most == 0) {
      return Optional.of("the hash kernel of pack " + name + " is not given the dataset's size");
    }
    return Optional.of("the dataset of " + limit);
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

  /** Returns the length of a hash without any mix digest, which is also the length of a target. */
  public int hashBytes() {
    Algorithm algorithm = spec.algorithm();
    return algorithm != null ? algorithm.hashBytes() : vectors().firstHash().length() / 2;
  }

  /** Whether a dataset that was built for this pack can also serve the other. */
  public boolean sharesDatasetWith(Pack other) {
    Function<Pack, Object> key = pack -> pack.algorithm().orElseThrow().datasetKey();
    return guarantees(Guarantee.SEPARATE_DATASET)
        && other.guarantees(Guarantee.SEPARATE_DATASET)
        && key.apply(this).equals(key.apply(other))
        && fillSource().equals(other.fillSource());
  }

  private Source fillSource() {
    Shape shape = shapes().getFirst();
    Invocation kernel = mainKernel(Role.FILL, shape.requires().lane());
    return spec.sources().of("", Role.FILL, kernel, shape, sizeMib());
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

  /** Whether the pack's kernels make that promise on every lane. */
  public boolean guarantees(Guarantee guarantee) {
    return spec.recipes().values().stream().allMatch(recipe -> recipe.guarantees(guarantee));
  }

  /** Returns the programs that the pack has on a lane. */
  public List<Role> roles(Lane.Name lane) {
    return recipe(lane).roles();
  }

  /** Returns the entry points of one program. */
  public List<Invocation> kernels(Role role, Lane.Name lane) {
    return role.equals(Role.FILL) ? recipe(lane).fillKernels() : recipe(lane).hash(role).stages();
  }

  /**
   * Returns the kernel that represents a program, for example in compile times. That is the kernel
   * which runs in steps, or else the last of those with the longest source.
   */
  public Invocation mainKernel(Role role, Lane.Name lane) {
    List<Invocation> kernels =
        role.equals(Role.FILL) && !recipe(lane).setup().isEmpty()
            ? recipe(lane).setup().stream().map(Recipe.SetupKernel::invocation).toList()
            : kernels(role, lane);
    return Collections.max(
        kernels.reversed(),
        Comparator.comparing((Invocation kernel) -> kernel.steps() != null)
            .thenComparingInt(kernel -> sourceLength(role, kernel, lane)));
  }

  private int sourceLength(Role role, Invocation kernel, Lane.Name lane) {
    List<Shape> ofTheLane =
        shapes().stream().filter(each -> each.requires().lane() == lane).toList();
    Shape shape = (ofTheLane.isEmpty() ? shapes() : ofTheLane).getFirst();
    Source source = spec.sources().of("", role, kernel, shape, sizeMib());
    return source.files().values().stream().mapToInt(String::length).sum();
  }

  /** Names a program in messages. In a custom pack it has the name of its manifest field. */
  public String title(Role role) {
    Map<Role, String> fields = Map.of(Role.FILL, "setup", Role.HONEST, "hash");
    boolean custom = !guarantees(Guarantee.KNOWN_ARGUMENTS);
    String program = custom ? fields.getOrDefault(role, role.name()) : role.name();
    return "the " + program + " kernel of pack " + nameAndFolder();
  }

  /** Returns the source of the main kernel at the pack's own size. */
  public Source source(Role role, Shape shape) {
    Invocation kernel = mainKernel(role, shape.requires().lane());
    return sourceOf(role, kernel, shape, sizeMib());
  }

  /** Returns each source that is compiled separately, with the kernels that come from it. */
  public Map<Source, List<Invocation>> sources(Role role, Shape shape, int datasetMib) {
    Map<Source, List<Invocation>> sources = new LinkedHashMap<>();
    for (Invocation kernel : kernels(role, shape.requires().lane())) {
      Source source = sourceOf(role, kernel, shape, datasetMib);
      sources.computeIfAbsent(source, _ -> new ArrayList<>()).add(kernel);
    }
    return sources;
  }

  private Source sourceOf(Role role, Invocation kernel, Shape shape, int datasetMib) {
    Source source = spec.sources().of(title(role), role, kernel, shape, datasetMib);
    return outsideFiles().isEmpty() || snapshot.showsEveryLog()
        ? source
        : source.withholdingItsLog();
  }

  /** Whether the pattern occurs in any text file of the pack. */
  public boolean mentions(Pattern pattern) {
    return snapshot.texts().values().stream().anyMatch(pattern.asPredicate());
  }

  /** Returns the sources that lie outside the pack's folder, by their paths from it. */
  public List<String> outsideFiles() {
    return fileSha256.keySet().stream().filter(Source::isOutside).toList();
  }

  /**
   * Returns this pack for a command that stores no log. A compiler's log can quote any source, so
   * otherwise a pack with {@link #outsideFiles} gets only the places of its compile errors.
   */
  public Pack showingEveryLog() {
    if (outsideFiles().isEmpty()) {
      return this;
    }
    Snapshot open =
        new Snapshot(
            snapshot.prefix(),
            snapshot.location(),
            snapshot.texts(),
            snapshot.dataFiles(),
            snapshot.changes(),
            true);
    return new Pack(open, Map.of(), unrevised);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Pack pack && pack.sha256.equals(sha256);
  }

  @Override
  public int hashCode() {
    return sha256.hashCode();
  }

  /** Returns the shape of that name or, without a name, the first that suits the device. */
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
    for (Shape shape : suitable) {
      if (shapeName == null || shape.name().equals(shapeName)) {
        return shape;
      }
    }
    String names = suitable.stream().map(Shape::name).collect(Collectors.joining(", "));
    String wanted = "a shape of pack " + name + " that suits this device: " + names;
    throw Text.invalid(origin, String.valueOf(shapeName), wanted);
  }

  /**
   * Returns a shape with the variant's settings, and fails if the device cannot run it. If the
   * variant names no shape, {@code shapeName} chooses it. {@code origin} is the option that gave
   * the variant.
   */
  @CanIgnoreReturnValue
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

  /** Whether a variant that was tuned for another pack is among this pack's own candidates. */
  public boolean offers(List<Feature> features, Variant variant) {
    return shapes().stream()
        .filter(shape -> features.contains(shape.requires()))
        .filter(shape -> shape.name().equals(variant.shape()))
        .anyMatch(shape -> shape.offers(variant.settings()));
  }
}
