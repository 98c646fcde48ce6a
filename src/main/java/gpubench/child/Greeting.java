package gpubench.child;

import gpubench.task.Target;
import java.util.Map;

/** The first line to a child. {@code leftOut} says why it must not call each of those parts. */
record Greeting(Target target, Map<String, String> leftOut) {}
