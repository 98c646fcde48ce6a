package gpubench;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import gpubench.child.output.KernelOutput;
import gpubench.child.output.KernelPair;
import gpubench.child.task.Task;
import gpubench.pack.recipe.ResultLayout;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the code to the layout that docs/development.md describes. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              file -> !file.contains("/figures/") && !file.contains("/gpubench/build/"))
          .importPath("target/classes");

  /** The top-level packages. Each may use only those before it. */
  private static final List<String> PACKAGES =
      List.of(
          "system text stats device pack family results child serve run fleet cli".split(" ", -1));

  @Test
  void everyPackageUsesOnlyEarlierOnes() {
    assertThat(PRODUCT)
        .hasSizeGreaterThan(300)
        .allMatch(each -> position(each) >= 0 || each.getName().equals("gpubench.package-info"));
    assertThat(PRODUCT.stream().flatMap(each -> each.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> position(use.getTargetClass()) > position(use.getOriginClass()))
        .isEmpty();
  }

  @Test
  void nothingBranchesOnAFamily() {
    classes()
        .that()
        .resideInAPackage("gpubench.family..")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("gpubench.family..")
        .check(PRODUCT);
  }

  @Test
  void everyTaskIsInOnePackage() {
    classes()
        .that()
        .implement(Task.class)
        .should()
        .resideInAPackage("gpubench.child.task")
        .check(PRODUCT);
  }

  @Test
  void theParentReachesTheChildOnlyThroughItsTasks() {
    assertThat(PRODUCT.stream().flatMap(each -> each.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> position(use.getOriginClass()) > PACKAGES.indexOf("child"))
        .map(use -> use.getTargetClass().getPackageName())
        .filteredOn(name -> name.startsWith("gpubench.child"))
        .containsOnly("gpubench.child", "gpubench.child.task");
  }

  @Test
  void onlyTheChildLoadsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackages("gpubench.child", "gpubench.child.binding..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("gpubench.child.binding", "org.jocl..", "jcuda..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Linker.class, SymbolLookup.class)
        .check(PRODUCT);
  }

  @Test
  void onlyTheCommandLineKnowsItsParser() {
    noClasses()
        .that()
        .resideOutsideOfPackage("gpubench.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("picocli..")
        .check(PRODUCT);
  }

  @Test
  void onlyOnePackageOfTheEngineKnowsFoundLists() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "gpubench.child.output.found", "gpubench.pack.recipe", "gpubench.family.custom")
        .and()
        .doNotBelongToAnyOf(KernelOutput.class, KernelPair.class)
        .should()
        .dependOnClassesThat(
            equivalentTo(ResultLayout.Found.class)
                .or(resideInAPackage("gpubench.child.output.found")))
        .check(PRODUCT);
  }

  private static int position(JavaClass type) {
    return PACKAGES.indexOf(type.getPackageName().replaceFirst("^gpubench\\.(\\w+).*", "$1"));
  }
}
