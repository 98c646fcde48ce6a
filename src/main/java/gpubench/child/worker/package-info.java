/**
 * The device's side of {@code gpubench serve}, which searches ranges of nonces for hashes that meet
 * a target.
 */
@NullMarked
package gpubench.child.worker;

import org.jspecify.annotations.NullMarked;
