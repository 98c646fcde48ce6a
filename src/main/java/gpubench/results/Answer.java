package gpubench.results;

import java.util.List;

/** What one run says to one of a study's questions. A table's first row is its headings. */
public record Answer(String sentence, List<List<List<String>>> tables, List<Curve> curves) {}
