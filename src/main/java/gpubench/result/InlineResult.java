package gpubench.result;

import org.jspecify.annotations.Nullable;

/** Both rates, or in place of the inline one what was wrong with its hashes. */
public record InlineResult(Rate honest, @Nullable Rate inline, @Nullable String wrong) {}
