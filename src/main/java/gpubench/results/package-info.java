/**
 * The model of a run, which is also the layout of result.json. Its subpackages store, verify,
 * compare and report runs, and none of them needs a device.
 */
@NullMarked
package gpubench.results;

import org.jspecify.annotations.NullMarked;
