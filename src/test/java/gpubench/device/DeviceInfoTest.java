package gpubench.device;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.TestDevices;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeviceInfoTest {
  @Test
  void jsonSpellsEachConstantAsTheCommandLineDoes() {
    for (Enum<?>[] constants :
        List.<Enum<?>[]>of(Feature.values(), Lane.Name.values(), DeviceInfo.Kind.values())) {
      for (Enum<?> constant : constants) {
        assertThat(Json.tree(constant).asText()).isEqualTo(Text.word(constant));
        Object read = Json.value(Json.tree(constant), constant.getDeclaringClass());
        assertThat(read).isSameAs(constant);
      }
    }
  }

  private record ByLane(Map<Lane.Name, Integer> counts) {}

  @Test
  void aLaneIsSpeltSoAsAKeyToo() {
    ByLane value = new ByLane(Map.of(Lane.Name.OPENCL, 1));
    assertThat(Json.tree(value)).hasToString("{\"counts\":{\"opencl\":1}}");
    assertThat(Json.value(Json.tree(value), ByLane.class)).isEqualTo(value);
  }

  @Test
  void aNoteIsAppendedAndChangesNothingElse() {
    DeviceInfo card = TestDevices.info(Lane.Name.CUDA, 1, "Card", DeviceInfo.Kind.GPU);
    DeviceInfo noted = card.withNote("first").withNote("second");
    assertThat(noted.notes()).containsExactly("first", "second");
    assertThat(noted).usingRecursiveComparison().ignoringFields("notes").isEqualTo(card);
  }
}
