/** Formats and parses numbers, Markdown tables, saved text and JSON. */
@NullMarked
package gpubench.text;

import org.jspecify.annotations.NullMarked;
