package gpubench.results;

import java.util.Set;

/**
 * Says which figure or fact a {@link Metric} is. Printers choose metrics by their tags. The summary
 * and {@code compare} follow the order of these constants.
 */
public enum Tag {
  RAW_RATE("raw", "", Use.GUARDED, Use.OF_THE_RAW_RUN),
  RAW_SECONDS("s", "s"),
  /** Why the raw rate is doubtful or unverified. */
  RAW_MARK,
  CEILING_FRACTION("of ceiling", ""),
  /** How the raw run was launched and checked. */
  RAW_DETAIL,
  BYTES_PER_HASH("bytes per hash", "bytes"),
  GB_PER_S("bandwidth", "GB/s"),
  DATASET_SECONDS("dataset build", "s"),
  VERIFY_MS("verify on a core", "ms"),
  REFERENCE,
  /** The whole sweep, as one text. */
  SWEEP,
  SWEEP_RATE("", "", Use.GUARDED),
  /** The rate at the sweep's smallest size over the rate at its largest. */
  SWEEP_RATIO,
  /** One line of the terminal's bar chart. */
  SWEEP_BAR,
  INLINE_RATE("inline", "Mhash/s", Use.GUARDED),
  INLINE_RATIO("inline / honest", "", Use.COMPARED),
  /** The rate with a part of the dataset stored. */
  STORED_RATE("", "", Use.GUARDED),
  /** The sentence of an {@link Answer}. */
  ANSWER,
  /** The kernel's shape, its tuning and the digests of its sources. */
  KERNEL("", "", Use.SET_UP),
  TUNING("tuning", ""),
  SECOND_PACK("second pack", "", Use.SET_UP),
  SECOND_PACK_SOURCE("", "", Use.SET_UP),
  SECOND_PACK_RATE("second pack", "", Use.GUARDED),
  NVCC_MS("nvcc compile", "ms", Use.GUARDED, Use.LOWER_IS_BETTER),
  NVRTC_MS("nvrtc compile", "ms", Use.GUARDED, Use.LOWER_IS_BETTER),
  OPENCL_MS("opencl compile", "ms", Use.GUARDED, Use.LOWER_IS_BETTER),
  COMPILER_VERSION("", "", Use.SET_UP),
  CEILING("ceiling", "million reads/s", Use.COMPARED, Use.OF_THE_RAW_RUN),
  WATTS("watts", "W", Use.OF_THE_RAW_RUN),
  EFFICIENCY("efficiency", "", Use.COMPARED, Use.OF_THE_RAW_RUN),
  ENERGY("joules per hash", "µJ", Use.COMPARED, Use.OF_THE_RAW_RUN, Use.LOWER_IS_BETTER),
  SENSORS,
  PRICE_PER_HOUR("price per hour", "", Use.SET_UP),
  COST("cost", "per 10^12 hashes"),
  PACK,
  VECTORS,
  BUILD_MS("build", "ms", Use.COMPARED, Use.LOWER_IS_BETTER),
  /** The compiler, flags and registers of a compiled kernel. */
  BINARY("", "", Use.SET_UP);

  /** How printers treat the metrics that have a tag. */
  public enum Use {
    /** {@code compare} shows the figure's change. */
    COMPARED,
    /**
     * {@code compare} shows the change, and counts a change for the worse as a regression. For a
     * time in ms it does that only with --guard-compile.
     */
    GUARDED,
    LOWER_IS_BETTER,
    /** The figure is measured during the raw run, and so shares its noise and its doubts. */
    OF_THE_RAW_RUN,
    /** {@code compare} lists the metric's text under "set-up" if it differs between the runs. */
    SET_UP
  }

  /** The label of the tag's metrics, or "" if each has its own. */
  public final String label;

  final String unit;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<Use> uses;

  Tag() {
    this("", "");
  }

  Tag(String label, String unit, Use... uses) {
    this.label = label;
    this.unit = unit;
    this.uses = Set.of(uses);
  }

  public boolean is(Use use) {
    return uses.contains(use);
  }
}
