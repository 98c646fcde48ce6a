package gpubench.result;

/** What a designer rents a card to learn. A study's page has a section for each. */
public enum Question {
  COMPARISON,
  PARAMETERS,
  PROGRAMS,
  PARTIAL_STORAGE,
  MEMORY
}
