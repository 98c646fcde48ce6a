package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Role;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceFilesTest {
  private static String joined(Map<String, String> files) {
    return new SourceFiles(files::containsKey, files::get, List.of())
        .joined(List.of("main.c"), "the test");
  }

  @Test
  void anIncludedFileTakesThePlaceOfItsIncludeOnce() {
    assertThat(
            joined(
                Map.of(
                    "main.c", "#include \"in/a.h\"\n#include \"b.h\" // again\nmain\n",
                    "in/a.h", "#include \"../b.h\"\na\n",
                    "b.h", "#pragma once\nb\n")))
        .isEqualTo(
            """
            #line 1 "main.c"
            #line 1 "in/a.h"
            #ifndef GPUBENCH_INCLUDED_0
            #define GPUBENCH_INCLUDED_0
            #line 1 "b.h"
            #line 1 "b.h"

            b
            #endif
            #line 1 "in/a.h"

            a
            #line 1 "main.c"

            #line 2 "main.c"
             // again
            main
            """);
  }

  @Test
  void aFileFromABranchThatMayBeSkippedIsIncludedAgainAndTheLinesAreMarkedAfterTheBranch() {
    String text =
        joined(
            Map.of(
                "main.c",
                "#ifdef X\n#include \"b.h\"\n#else\nother\n#endif\nafter\n#include \"b.h\"\n",
                "b.h",
                "#pragma once\nbody\n"));
    assertThat(text.lines()).filteredOn("body"::equals).hasSize(2);
    assertThat(text)
        .contains("#else\n#line 4 \"main.c\"\nother", "#endif\n#line 6 \"main.c\"\nafter")
        .doesNotContain("GPUBENCH_INCLUDED_1");
  }

  @Test
  void anIncludeInACommentOrOfAFileOutsideThePackIsLeftAlone() {
    String main = "/*\n#include \"b.h\"\n*/\n#include <cuda_fp16.h>\n#include \"../b.h\"\n";
    assertThat(joined(Map.of("main.c", main, "b.h", "body\n")))
        .isEqualTo("#line 1 \"main.c\"\n" + main);
  }

  @Test
  void filesMayIncludeEachOther() {
    assertThat(joined(Map.of("main.c", "#include \"b.h\"\nA\n", "b.h", "#include \"main.c\"\nB\n")))
        .containsOnlyOnce("A\n")
        .containsOnlyOnce("B\n");
  }

  @ParameterizedTest
  @CsvSource({"40, 2", "300, 1"})
  void includesThatMultiplyOrNestWithoutEndAreRefused(int depth, int copies) {
    Map<String, String> files = new HashMap<>(Map.of("main.c", "#include \"0.h\"\n"));
    for (int i = 0; i < depth; i++) {
      files.put(i + ".h", ("#include \"" + (i + 1) + ".h\"\n").repeat(copies) + " ".repeat(999));
    }
    assertThatThrownBy(() -> joined(files))
        .hasMessageContainingAll("the test", "32 MiB", "200 nested", "#pragma once");
  }

  @Test
  void theDigestCoversEveryIncludedFileAndEachShapeGetsItsOwnEntry(@TempDir Path folder)
      throws IOException {
    Pack before = Packs.inFolder(TestPacks.copyOfTiny(folder));
    try (var files = Files.list(folder)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrderElementsOf(before.fileSha256().keySet());
    }
    for (Shape shape : before.shapes()) {
      assertThat(before.source(Role.PARTIAL, shape).text())
          .contains(shape.name().equals("cpu") ? "\"partial-cpu.c\"" : "\"partial-gpu.c\"");
    }
    TestPacks.edit(folder, "chacha.h", "16u", "17u");
    assertThat(Packs.inFolder(folder).sha256()).isNotEqualTo(before.sha256());
  }

  /** These folders are from 'pack new' of release 24d98a2, and the digests are that release's. */
  @ParameterizedTest
  @CsvSource({
    "warpmix, 946238e89e908c004451513769f1903b1cb32c33a3f90c9d5001a930d25c4d1e",
    "kawpow, b092fe98f93b23cba857df31b967714a1da8ba9c5a84132f23ab1dc75f37ddaf"
  })
  void aPackThatListsItsFilesKeepsItsDigestAndGetsTheSameGeneratedFiles(String name, String sha256)
      throws IOException {
    Path folder = Path.of("src/test/resources/listed-sources", name);
    Pack pack = Packs.inFolder(folder);
    assertThat(pack.sha256()).isEqualTo(sha256);
    Map<String, String> generated =
        ((BuiltInAlgorithm) pack.algorithm().orElseThrow()).generatedSource();
    assertThat(generated)
        .hasSize(2)
        .allSatisfy((file, text) -> assertThat(folder.resolve(file)).hasContent(text));
  }
}
