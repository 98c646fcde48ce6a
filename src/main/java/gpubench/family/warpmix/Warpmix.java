package gpubench.family.warpmix;

import gpubench.family.warpmix.ProgramGenerator.Instruction;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import gpubench.system.Sha256;
import gpubench.system.Words;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Warpmix, this project's own hash, with its parameters fixed. docs/warpmix.md specifies it. {@code
 * cacheMib} is 0 for a closed-form dataset.
 */
public record Warpmix(
    DatasetKind datasetKind, String datasetSeed, String programSeed, int cacheMib, int datasetMib)
    implements BuiltInAlgorithm {
  private static final int MAX_DATASET_MIB = 16383;
  private static final Operand RESULT = Operand.buffer(ResultLayout.BUFFER);
  private static final Operand CACHE_LINES = Value.u32("cache_bytes / 64");

  /** Declares warpmix's parameters and its built-in packs. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<DatasetKind> KIND =
        Parameter.choice(
            "dataset_kind", "KIND", "memory-hard or closed-form", DatasetKind.MEMORY_HARD);
    private static final Parameter<String> DATASET_SEED =
        Parameter.seed("dataset_seed", "fixes the cache and the dataset");
    private static final Parameter<String> PROGRAM_SEED =
        Parameter.seed("program_seed", "fixes the program");
    private static final Parameter<Integer> CACHE_MIB =
        Parameter.mebibytes(
                "cache_mib", "the size of a memory-hard dataset's cache, 1 to 1024", 1024)
            .byDefault(256);
    private static final Parameter<Integer> DATASET_MIB =
        Parameter.mebibytes("dataset_mib", "the dataset's size", MAX_DATASET_MIB).byDefault(1024);

    public Family() {
      List<String> folders = List.of("warpmix", "common");
      super("warpmix", folders, KIND, DATASET_SEED, PROGRAM_SEED, CACHE_MIB, DATASET_MIB);
    }

    @Override
    public List<String> builtInPacks() {
      return List.of("genesis-mh", "hourly", "tiny-mh");
    }

    @Override
    protected Warpmix algorithm(ParameterValues values) {
      DatasetKind kind = values.get(KIND);
      boolean hasCache = kind == DatasetKind.MEMORY_HARD;
      if (!hasCache) {
        values.objectTo(
            CACHE_MIB,
            "has no effect, since dataset_kind is closed-form, which has no cache. Leave it out, or"
                + " choose the kind memory-hard.");
      }
      return new Warpmix(
          kind,
          values.get(DATASET_SEED),
          values.get(PROGRAM_SEED),
          hasCache ? values.get(CACHE_MIB) : 0,
          values.get(DATASET_MIB));
    }
  }

  /** Whether dataset words come from a cache table or from a formula. */
  enum DatasetKind {
    MEMORY_HARD,
    CLOSED_FORM
  }

  @Override
  public String summary() {
    return String.format(
        "warpmix, %s%s, dataset %s MiB",
        Text.word(datasetKind), hasCache() ? ", cache " + cacheMib + " MiB" : "", datasetMib);
  }

  @Override
  public int maxDatasetMib() {
    return MAX_DATASET_MIB;
  }

  @Override
  public long cacheBytes() {
    return (long) cacheMib << 20;
  }

  @Override
  public int hashBytes() {
    return Long.BYTES;
  }

  @Override
  public Reads reads() {
    return new Reads(128, Integer.BYTES);
  }

  @Override
  public Reference newReference() {
    return new WarpmixReference(this);
  }

  /** Describes the entry points of kernels/warpmix, which docs/packs.md lists. */
  @Override
  public Recipe recipe() {
    Operand cache = Operand.buffer(Recipe.CACHE);
    Operand dataset = Operand.buffer(Recipe.DATASET);
    Operand first = Value.u32("first");
    List<Recipe.SetupKernel> setup = new ArrayList<>();
    // The kernels of a closed-form dataset still take a cache table, but never read it.
    Storage table = Storage.zeroed(Recipe.CACHE, "64");
    if (hasCache()) {
      Storage.Content built = new Storage.CacheTable(this, false);
      table = new Storage(Recipe.CACHE, Expression.of("cache_bytes"), built, 1);
      Invocation fill = Invocation.of("fill_cache", List.of(cache, first));
      setup.add(new Recipe.SetupKernel(Recipe.CACHE, fill, Expression.of("cache_bytes / 4096")));
    }
    Invocation fill = Invocation.of("fill_dataset", List.of(dataset, cache, CACHE_LINES, first));
    setup.add(new Recipe.SetupKernel(Recipe.DATASET, fill, Expression.of("dataset_bytes / 64")));
    Storage whole = Storage.zeroed(Recipe.DATASET, "dataset_bytes");
    Storage part = whole.storedPart(Recipe.STORED);
    Pipeline partial = hash(Operand.buffer(Recipe.STORED), part.countOf(Integer.BYTES), cache);
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        List.of(table, whole, part),
        setup,
        Invocation.of("check_dataset", List.of(RESULT, dataset, cache, CACHE_LINES, first)),
        Map.of(Role.HONEST, hash(dataset), Role.INLINE, hash(cache), Role.PARTIAL, partial),
        new ResultLayout.Digest(Long.BYTES, Long.BYTES, Order.LITTLE));
  }

  private static Pipeline hash(Operand... tables) {
    Operand header = new Value.Header(0, HEADER_BYTES, Order.BIG);
    List<Operand> job =
        List.of(Value.u32("dataset_bytes / 4"), CACHE_LINES, header, Value.u64("nonce"));
    return Pipeline.of(Invocation.of("hash_nonces", List.of(RESULT), List.of(tables), job));
  }

  /**
   * --set writes these files into users' packs too, whatever release made those, so their macros
   * must stay as they are. The seeds stay out of the text, since they may hold any character.
   */
  @Override
  public Map<String, String> generatedSource() {
    StringBuilder keyText =
        new StringBuilder(
            "// The dataset's kind and key, from pack.json's dataset_kind and dataset_seed.");
    keyText.append("\n\n#define MEMORY_HARD " + (hasCache() ? 1 : 0) + "\n");
    int[] key = key();
    for (int i = 0; i < key.length; i++) {
      keyText.append("#define KEY_" + i + " " + Instruction.literal(key[i]) + "\n");
    }
    List<Instruction> program = ProgramGenerator.generate(programSeed);
    Instruction firstLoad =
        program.stream().filter(each -> each.op() == Instruction.Op.LOAD).findFirst().orElseThrow();
    StringJoiner lines = new StringJoiner(" \\\n  ", "", "\n");
    lines.add("#define FIRST_ADDRESS " + firstLoad.s() + "\n#define PROGRAM");
    program.forEach(instruction -> lines.add(instruction.source()));
    String remark =
        "// The program, from pack.json's program_seed. hash.c defines the instructions.";
    return Map.of("key.h", keyText.toString(), "program.h", remark + "\n\n" + lines);
  }

  @Override
  public String identity() {
    String seeds = datasetSeed.length() + " " + datasetSeed + programSeed;
    return "warpmix " + Text.word(datasetKind) + " " + cacheMib + " " + seeds;
  }

  @Override
  public Object datasetKey() {
    return new Warpmix(datasetKind, datasetSeed, "", cacheMib, datasetMib);
  }

  @Override
  public Reference referenceBeside(Reference other) {
    return ((WarpmixReference) other).withProgram(programSeed);
  }

  @Override
  public int programs() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Map<String, String> programAfter(int places) {
    return Map.of("program_seed", programSeed + "+" + places);
  }

  boolean hasCache() {
    return datasetKind == DatasetKind.MEMORY_HARD;
  }

  int[] key() {
    return Words.of(Sha256.of("warpmix/1/dataset/" + datasetSeed));
  }
}
