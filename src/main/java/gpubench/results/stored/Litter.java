package gpubench.results.stored;

import java.util.regex.Pattern;

/** Recognises hidden files, and what editors, notebooks and file managers leave in a folder. */
final class Litter {
  private static final Pattern PATH =
      Pattern.compile(
          "(?is)(.*/)?((\\.|~\\$|#).*|(@eaDir|__pycache__|__MACOSX)(/.*)?|Icon\\r"
              + "|(eh)?thumbs\\.db|desktop\\.ini|nohup\\.out)"
              + "|.*(~|\\.(sw[a-p]|bak|tmp|save|ipynb)|:Zone\\.Identifier)");

  private Litter() {}

  /** Takes a name, or a relative path with slashes. */
  static boolean matches(String path) {
    return PATH.matcher(path).matches();
  }
}
