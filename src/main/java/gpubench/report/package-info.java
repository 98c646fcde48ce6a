/** Stored runs for people: the verdict in words, the page and the tables. */
@NullMarked
package gpubench.report;

import org.jspecify.annotations.NullMarked;
