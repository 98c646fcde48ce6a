/** Argon2, as RFC 9106 has it. */
@NullMarked
package gpubench.family.argon2;

import org.jspecify.annotations.NullMarked;
