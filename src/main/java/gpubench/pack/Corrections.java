package gpubench.pack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Lane;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The edits of a custom pack's manifest that would correct the mistakes which authors often make.
 * None of them changes the text that is compiled. The gate's diagnosis tries them on the device.
 */
public final class Corrections {
  private static final Pattern NONCE = Pattern.compile("\\bnonce\\b");
  private static final List<String> KINDS_OF_VALUE = List.of("u32", "u64", "bytes");
  private static final List<String> INPUTS = List.of("header", "nonce", "target");
  private static final List<Integer> USUAL_STRIDES = List.of(4, 8, 12, 16, 32, 36, 40, 64);

  /** Gives one field of an object in the manifest that value. */
  public record Change(Field owner, String name, JsonNode value) {
    String path() {
      return (owner.path().isEmpty() ? "" : owner.path() + ".") + name;
    }
  }

  /** Changes that belong together. */
  public record Edit(List<Change> changes) {
    public static final Edit NONE = new Edit(List.of());

    public Edit and(Edit other) {
      return new Edit(Stream.concat(changes.stream(), other.changes.stream()).toList());
    }

    public boolean overlaps(Edit other) {
      return changes.stream()
          .map(Change::path)
          .anyMatch(other.changes.stream().map(Change::path).toList()::contains);
    }

    /** Says what to set, as in {@code digest.order to "little"}. */
    public String inWords() {
      return changes.stream()
          .map(change -> change.path() + " to " + change.value)
          .collect(Collectors.joining(", and "));
    }
  }

  private final Pack pack;
  private final Field manifest;
  private final Field lane;
  private final Field result;
  // Every object in the descriptions of the kernels and their buffers, and those that set-up uses.
  private final List<Field> objects = new ArrayList<>();
  private final List<Field> objectsOfSetup = new ArrayList<>();

  public Corrections(Pack pack, Lane.Name laneName, Role role) {
    this.pack = pack;
    manifest = pack.snapshot().json(Packs.MANIFEST);
    Field own = manifest.get(Text.word(laneName));
    lane = own.inheriting(manifest);
    Field owner = own.has("digest") || own.has("found") ? own : manifest;
    result = owner.get(owner.has("digest") ? "digest" : "found");
    List<Invocation> setup = pack.recipe(laneName).fillKernels();
    lane.find("setup").ifPresent(kernels -> collect(kernels, objectsOfSetup));
    lane.membersOf("buffers")
        .forEach(
            (name, buffer) ->
                collect(
                    buffer, Invocation.buffersOf(setup).contains(name) ? objectsOfSetup : objects));
    boolean setupShares =
        lane.itemsOf("setup").stream().anyMatch(kernel -> !kernel.has("arguments"));
    lane.find("arguments")
        .ifPresent(shared -> collect(shared, setupShares ? objectsOfSetup : objects));
    collect(lane.get(role.equals(Role.HONEST) ? "hash" : role.name()), objects);
    objects.addAll(objectsOfSetup);
  }

  /** Returns the manifest's name, as errors give it. */
  public String file() {
    return manifest.file();
  }

  /** Returns the edits of one mistake each, the likeliest first. */
  public List<Edit> ofOneMistake() {
    List<Edit> edits = new ArrayList<>();
    for (String input : INPUTS) {
      List<Field> values =
          objects.stream().filter(value -> mentions(contentOf(value), input)).toList();
      for (Order order : Order.values()) {
        edits.add(inOrder(values, order));
        values.forEach(value -> edits.add(inOrder(List.of(value), order)));
      }
    }
    for (Field value : objects) {
      // A list of values, or a constant.
      if (value.has("bytes") && isAValue(value)) {
        Stream.of(Order.values()).forEach(order -> edits.add(inOrder(List.of(value), order)));
      }
    }
    edits.addAll(shiftingTheNonce(1));
    edits.addAll(shiftingTheNonce(-1));
    edits.add(
        setting(lane.node().has("aligned_launches") ? lane : manifest, "aligned_launches", true));
    edits.addAll(result.has("target_bits") ? ofAFoundList() : orders(result, "order", "big"));
    return edits.stream().filter(edit -> !edit.changes.isEmpty()).distinct().toList();
  }

  /**
   * Returns two alternative edits that add {@code by} to the nonce which the kernel is given. The
   * second also masks the sum to the pack's nonce_bits, so that it wraps round.
   */
  public List<Edit> shiftingTheNonce(long by) {
    String sum = "nonce " + (by < 0 ? "- " : "+ ") + Math.abs(by);
    String mask = "0x" + Long.toHexString(Vectors.lastNonce(pack.spec().nonceBits()));
    return Stream.of(sum, "(" + sum + ") & " + mask).map(this::replacingTheNonce).toList();
  }

  /** Returns the edit that gives the digests that layout. It lists only the fields that change. */
  public Edit placingDigests(Order order, long firstAt, long stride) {
    Edit edit =
        order == result.get("order", "big").constant(Order.class)
            ? Edit.NONE
            : setting(result, "order", Text.word(order));
    if (firstAt != 0) {
      edit = edit.and(setting(result, "first_at", firstAt));
    }
    boolean sameStride =
        result.get("stride", result.get("bytes").node().asLong()).node().asLong() == stride;
    return sameStride ? edit : edit.and(setting(result, "stride", stride));
  }

  /** Whether the edit changes what the set-up kernels are given. */
  public boolean changesTheSetup(Edit edit) {
    return edit.changes.stream().anyMatch(change -> objectsOfSetup.contains(change.owner));
  }

  /** Returns the pack with the edit, unless its manifest would then be invalid. */
  public Optional<Pack> apply(Edit edit) {
    List<Runnable> undo = new ArrayList<>();
    for (Change change : edit.changes) {
      ObjectNode owner = (ObjectNode) change.owner.node();
      JsonNode before = owner.replace(change.name, change.value);
      undo.addFirst(
          before == null ? () -> owner.remove(change.name) : () -> owner.set(change.name, before));
    }
    String text = manifest.node().toString();
    undo.forEach(Runnable::run);
    try {
      return Optional.of(new Pack(pack.snapshot(), Map.of(Packs.MANIFEST, text), null));
    } catch (BadInputException _) {
      return Optional.empty();
    }
  }

  private List<Edit> ofAFoundList() {
    List<Edit> edits = new ArrayList<>();
    List<Change> strictTargets = new ArrayList<>();
    for (Field value : objects) {
      KINDS_OF_VALUE.stream()
          .filter(kind -> value.node().path(kind).asText().strip().equals("target"))
          .forEach(kind -> strictTargets.add(new Change(value, kind, Json.tree("target + 1"))));
    }
    edits.add(new Edit(strictTargets));
    edits.addAll(orders(result, "order", "little"));
    if (result.has("mix_at")) {
      edits.addAll(orders(result, "mix_order", "big"));
    }
    Stream.of("index", "u32", "u64").forEach(kind -> edits.add(setting(result, "entry", kind)));
    Stream.of(1, -1, 0).forEach(bias -> edits.add(setting(result, "bias", bias)));
    USUAL_STRIDES.forEach(stride -> edits.add(setting(result, "stride", stride)));
    Stream.of(0, 4, 8, 16).forEach(place -> edits.add(setting(result, "first_at", place)));
    return edits;
  }

  private Edit replacingTheNonce(String expression) {
    List<Change> changes = new ArrayList<>();
    for (Field owner : objects) {
      for (String name : List.of("u32", "u64", "global_offset")) {
        String text = owner.node().path(name).asText().strip();
        if (NONCE.matcher(text).find()) {
          String replaced =
              text.equals("nonce")
                  ? expression
                  : NONCE.matcher(text).replaceAll("(" + expression + ")");
          changes.add(new Change(owner, name, Json.tree(replaced)));
        }
      }
    }
    return new Edit(changes);
  }

  private static Edit inOrder(List<Field> values, Order order) {
    List<Change> changes = new ArrayList<>();
    for (Field value : values) {
      if (value.get("order", value.has("bytes") ? "big" : "little").constant(Order.class)
          != order) {
        changes.add(new Change(value, "order", Json.tree(Text.word(order))));
      }
    }
    return new Edit(changes);
  }

  private static List<Edit> orders(Field owner, String name, String usual) {
    Order present = owner.get(name, usual).constant(Order.class);
    return Stream.of(Order.values())
        .filter(order -> order != present)
        .map(order -> setting(owner, name, Text.word(order)))
        .toList();
  }

  private static Edit setting(Field owner, String name, Object value) {
    boolean isSet = owner.node().path(name).asText().equals(value.toString());
    return isSet ? Edit.NONE : new Edit(List.of(new Change(owner, name, Json.tree(value))));
  }

  /** Tells a value from a buffer, which has a field "bytes" too. */
  private static boolean isAValue(Field object) {
    return !object.path().matches("(.*\\.)?buffers\\.\\w+");
  }

  private static String contentOf(Field object) {
    Stream<JsonNode> contents = KINDS_OF_VALUE.stream().map(object.node()::path);
    return isAValue(object) ? contents.map(JsonNode::asText).collect(Collectors.joining()) : "";
  }

  private static boolean mentions(String expression, String name) {
    return List.of(expression.split("[^\\w.]+", -1)).contains(name);
  }

  private static void collect(Field field, List<Field> found) {
    if (field.node().isArray()) {
      field.items(0, Field.MAX_ENTRIES).forEach(item -> collect(item, found));
    } else if (field.node().isObject()) {
      found.add(field);
      // A macro may have any name, and is part of the compiled text.
      Map<String, Field> members = field.members();
      members.remove("defines");
      members.values().forEach(member -> collect(member, found));
    }
  }
}
