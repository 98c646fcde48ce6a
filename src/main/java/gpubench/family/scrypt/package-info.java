/** scrypt, as RFC 7914 has it. */
@NullMarked
package gpubench.family.scrypt;

import org.jspecify.annotations.NullMarked;
