/**
 * What a pack is, and how to find, read, validate, change and write one. Start at {@link
 * gpubench.pack.Pack}. The hashes themselves are in {@code gpubench.family}.
 */
@NullMarked
package gpubench.pack;

import org.jspecify.annotations.NullMarked;
