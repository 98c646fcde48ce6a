/** Stored runs for people: the verdict in words, the page and the tables. */
@NullMarked
package gpubench.results.report;

import org.jspecify.annotations.NullMarked;
