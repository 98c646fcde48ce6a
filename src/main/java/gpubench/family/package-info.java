/**
 * The hashes that gpubench has built in. Each is one record, such as {@link
 * gpubench.family.Argon2}, with its parameters, its CPU reference and the recipe for launching its
 * kernels. A hash that needs several files has a subpackage, and {@code custom} runs users' own
 * kernels. No other package depends on a family's classes.
 */
@NullMarked
package gpubench.family;

import org.jspecify.annotations.NullMarked;
