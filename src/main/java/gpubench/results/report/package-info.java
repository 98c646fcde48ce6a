/** Presents runs to people: the summary in words, the HTML page, and tables in Markdown and CSV. */
@NullMarked
package gpubench.results.report;

import org.jspecify.annotations.NullMarked;
