package gpubench.pack;

import static java.util.Objects.requireNonNull;

import gpubench.device.Source;
import gpubench.system.error.BadInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads kernel source files, and every file of the same pack that they {@code #include}. The pack's
 * digest therefore covers all that a compiler sees of the pack.
 *
 * <p>A custom pack's compiler gets the {@link #texts} as files on disk, since only a compiler can
 * follow an include that goes through a macro. The built-in families and gpubench's own kernels are
 * {@link #joined} into one text instead. That needs no disk, and a driver's compile cache can
 * recognize the text the next time:
 *
 * <pre>{@code
 * SourceFiles files = new SourceFiles(folder::exists, folder::read, List.of("common"));
 * String text = files.joined(List.of("probe/chase-gpu.c"), "the probe");
 * }</pre>
 */
public final class SourceFiles {
  /** The names that are safe in an #include line and on a compiler's command line. */
  public static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_ .+@/-]*");

  static final Pattern SOURCE_NAME = Pattern.compile(".*\\.(c|cc|cpp|cl|cu|h|hh|hpp|cuh|inc|inl)");
  private static final Pattern HIDDEN = Pattern.compile("(^|/)\\.(?!\\./)");
  private static final int MAX_NESTING = 200;
  private static final Pattern UNSAFE_IN_A_MARK = Pattern.compile("[^\\w. /+-]");
  private static final Pattern INCLUDE =
      Pattern.compile("(?m)^[ \\t]*#[ \\t]*include[ \\t]*[\"<]([^\">\\n]+)[\">]");
  // Comments and strings are matched too, so that what looks like a directive in them is not one.
  private static final Pattern DIRECTIVE =
      Pattern.compile(
          "(?m)//.*|/\\*(?s:.*?)(?:\\*/|\\z)|\"(?:[^\"\\\\\\n]++|\\\\.)*+\""
              + "|^[ \\t]*#[ \\t]*(?<word>include|if|el|endif|pragma[ \\t]+once\\b)");

  private final Predicate<String> exists;
  private final UnaryOperator<String> reader;
  private final List<String> includeFolders;
  private final Map<String, String> texts = new TreeMap<>();
  private final Map<List<String>, List<String>> foundByFolderAndName = new HashMap<>();
  private final Map<String, List<MatchResult>> directivesByFile = new HashMap<>();

  /** An include is looked for beside its file, in the pack's folder, and in includeFolders. */
  public SourceFiles(
      Predicate<String> exists, UnaryOperator<String> reader, List<String> includeFolders) {
    this.exists = exists;
    this.reader = reader;
    this.includeFolders = includeFolders;
  }

  /** Reads those files, and all that they may include. */
  public void read(List<String> names) {
    Deque<String> unread = new ArrayDeque<>(names);
    while (!unread.isEmpty()) {
      String name = unread.remove();
      if (!texts.containsKey(name)) {
        String text = reader.apply(name);
        texts.put(name, text);
        Matcher include = INCLUDE.matcher(text);
        while (include.find()) {
          unread.addAll(find(include.group(1), name));
        }
      }
    }
  }

  /** Returns the text of each file that has been read, by its path within the pack. */
  public Map<String, String> texts() {
    return texts;
  }

  /**
   * Returns those files as one text, with each included file in place of its #include. An include
   * that is not in the pack is left to the compiler. {@code #line} marks make the compiler's errors
   * name the original files and lines. {@code origin} says where the names were written.
   */
  String joined(List<String> names, String origin) {
    read(names);
    Joiner joiner = new Joiner(origin);
    names.forEach(joiner::append);
    return joiner.out.toString();
  }

  /** Returns the path from the pack's folder, in which ".." can occur only at the start. */
  public static String normalized(String path) {
    List<String> parts = new ArrayList<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
        parts.removeLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    return String.join("/", parts);
  }

  /**
   * Whether a pack may read that file as a source. Outside its own folder it gets only files that
   * are named like source code and are not hidden, which keeps it from keys and settings.
   */
  public static boolean isReadable(String name) {
    return !Source.isOutside(name)
        || (SOURCE_NAME.matcher(name).matches() && !HIDDEN.matcher(name).find());
  }

  /** Returns the files that an include may mean, in the order in which a compiler looks. */
  private List<String> find(String included, String includer) {
    String ownFolder = includer.substring(0, includer.lastIndexOf('/') + 1);
    return foundByFolderAndName.computeIfAbsent(
        List.of(ownFolder, included),
        _ -> {
          List<String> folders = new ArrayList<>(List.of(ownFolder, ""));
          folders.addAll(includeFolders);
          return folders.stream()
              .map(folder -> normalized(folder + "/" + included))
              .distinct()
              .filter(PLAIN_NAME.asMatchPredicate().and(SourceFiles::isReadable).and(exists))
              .toList();
        });
  }

  private static List<MatchResult> directivesIn(String text) {
    return DIRECTIVE.matcher(text).results().filter(found -> found.group("word") != null).toList();
  }

  /** Builds one joined text. It does not evaluate conditions, but leaves them to the compiler. */
  private final class Joiner {
    private final String origin;
    private final StringBuilder out = new StringBuilder();
    private final Deque<String> open = new ArrayDeque<>();
    // The files with #pragma once, and those of them that have been included outside any #if.
    private final List<String> guarded = new ArrayList<>();
    private final Set<String> surelyIncluded = new HashSet<>();
    private int openConditions;

    Joiner(String origin) {
      this.origin = origin;
    }

    void append(String name) {
      if (surelyIncluded.contains(name) || open.contains(name)) {
        return;
      }
      String text = requireNonNull(texts.get(name));
      List<MatchResult> directives =
          directivesByFile.computeIfAbsent(name, _ -> directivesIn(text));
      boolean once = directives.stream().anyMatch(each -> each.group("word").startsWith("pragma"));
      if (once) {
        // The compiler may skip this copy of the file, so #pragma once becomes an include guard.
        if (!guarded.contains(name)) {
          guarded.add(name);
        }
        String guard = "GPUBENCH_INCLUDED_" + guarded.indexOf(name);
        out.append("#ifndef " + guard + "\n#define " + guard + "\n");
        if (openConditions == 0) {
          surelyIncluded.add(name);
        }
      }
      open.push(name);
      requireWithinLimits();
      appendText(name, text, directives);
      open.pop();
      if (once) {
        out.append("#endif\n");
      }
      requireWithinLimits();
    }

    private void appendText(String name, String text, List<MatchResult> directives) {
      int copied = 0;
      int line = 1;
      boolean hasIncluded = false;
      markLine(name, line);
      for (MatchResult directive : directives) {
        String word = directive.group("word");
        int end = directive.end();
        Matcher include = INCLUDE.matcher(text).region(directive.start(), text.length());
        List<String> found = include.lookingAt() ? find(include.group(1), name) : List.of();
        if (word.equals("if")) {
          openConditions++;
        } else if (word.equals("endif")) {
          openConditions--;
        }

        if (word.startsWith("pragma")) {
          out.append(text, copied, directive.start());
        } else if (!found.isEmpty()) {
          out.append(text, copied, directive.start());
          append(found.getFirst());
          hasIncluded = true;
          end = include.end();
        } else if (hasIncluded && (word.equals("el") || word.equals("endif"))) {
          // If the compiler has skipped a branch, it has also skipped the #line marks in it.
          end = endOfLine(text, end);
          out.append(text, copied, end);
        } else {
          continue;
        }
        for (; copied < end; copied++) {
          line += text.charAt(copied) == '\n' ? 1 : 0;
        }
        markLine(name, line);
      }
      out.append(text, copied, text.length());
    }

    private void markLine(String name, int line) {
      out.append("#line " + line + " \"" + UNSAFE_IN_A_MARK.matcher(name).replaceAll("_") + "\"\n");
    }

    private void requireWithinLimits() {
      if (out.length() > PackContents.MAX_SOURCE_MIB << 20 || open.size() > MAX_NESTING) {
        throw new BadInputException(
            "%s makes a program over the limit of %s MiB in all, or of %s nested includes. Use"
                + " fewer or shorter files, and begin each header with #pragma once.",
            origin, PackContents.MAX_SOURCE_MIB, MAX_NESTING);
      }
    }
  }

  /** Returns the start of the next line, where a backslash continues a line. */
  private static int endOfLine(String text, int from) {
    int end = text.indexOf('\n', from);
    while (end > 0 && text.charAt(end - 1) == '\\') {
      end = text.indexOf('\n', end + 1);
    }
    return end < 0 ? text.length() : end + 1;
  }
}
