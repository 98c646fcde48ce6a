/**
 * The memory probe: a kernel that makes random reads and does nothing else. Its rate is the
 * ceiling, the most that the device's memory allows a hash with such reads.
 */
@NullMarked
package gpubench.child.probe;

import org.jspecify.annotations.NullMarked;
