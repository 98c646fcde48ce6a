package gpubench.run.option;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The environment variable that stands in for an option. */
@Retention(RetentionPolicy.RUNTIME)
public @interface FromVariable {
  String value();

  /** Whether a fleet must send the folder that the option names. */
  boolean namesAPack() default false;
}
