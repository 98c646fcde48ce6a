package gpubench;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The directions of docs/development.md. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

  /** A package may use only those in earlier rows. */
  private static final List<String> ROWS =
      """
      gpubench launcher
      text system stats
      hash option
      recipe device
      pack telemetry binding
      family result kernel
      gate probe
      timing
      task
      child worker
      serve recompile
      step
      stored
      report compare upload
      run
      study
      fleet
      cli
      figures build
      """
          .lines()
          .toList();

  @Test
  void everyPackageUsesOnlyEarlierRows() {
    assertThat(PRODUCT).hasSizeGreaterThan(300).allMatch(each -> row(each) >= 0);
    assertThat(PRODUCT.stream().flatMap(each -> each.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("gpubench"))
        .filteredOn(use -> !top(use.getOriginClass()).equals(top(use.getTargetClass())))
        .filteredOn(use -> row(use.getTargetClass()) >= row(use.getOriginClass()))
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
  void nothingInTheProductNamesAStep() {
    assertThat(PRODUCT.stream().flatMap(each -> each.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("gpubench.step."))
        .filteredOn(use -> !top(use.getOriginClass()).equals("figures"))
        .isNotEmpty()
        .allMatch(
            use ->
                use.getOriginClass()
                    .getPackageName()
                    .equals(use.getTargetClass().getPackageName()));
  }

  @Test
  void onlyTheChildLoadsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackages("gpubench.child", "gpubench.binding..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("gpubench.binding.*", "java.lang.foreign", "org.jocl..", "jcuda..")
        .check(PRODUCT);
  }

  private static String top(JavaClass type) {
    return type.getPackageName().replaceFirst("^gpubench\\.(\\w+).*", "$1");
  }

  private static int row(JavaClass type) {
    return ROWS.indexOf(
        ROWS.stream()
            .filter(row -> List.of(row.split(" ", -1)).contains(top(type)))
            .findFirst()
            .orElse(""));
  }
}
