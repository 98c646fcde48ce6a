package gpubench.child.task;

/**
 * How long a search may take. A {@code strict} limit is the user's own, and covers compiles too.
 */
public record TuningLimit(double seconds, boolean strict) {}
