package gpubench.child;

import gpubench.child.task.Target;
import java.util.Map;

/** The first line to a child. {@code leftOut} says why it must not call each of those parts. */
public record Greeting(Target target, Map<String, String> leftOut) {}
