package gpubench.family.custom;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Field;
import gpubench.pack.Packs;
import java.util.Map;

/**
 * The JSON schema of a custom pack's manifest, kernels/custom/pack.schema.json. It is the only list
 * of the fields that each object may have, so a new field goes there first. The values are checked
 * in Java, because most are expressions or depend on other fields.
 */
final class ManifestSchema {
  static final String TEXT = Packs.builtInSource("custom/pack.schema.json");

  private static final JsonNode ROOT = Field.root("pack.schema.json", TEXT).node();

  private ManifestSchema() {}

  /** Refuses every field of the object that the schema does not define at that JSON pointer. */
  static Field checkFields(Field object, String pointer) {
    return object.allowing(
        ROOT.at(pointer).get("properties").propertyStream().map(Map.Entry::getKey).toList());
  }
}
