package gpubench.family.custom;

import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A kernel's source files, and every file of the pack that they include. */
final class SourceTree {
  private static final Pattern INCLUDE =
      Pattern.compile("(?m)^[ \\t]*#[ \\t]*include[ \\t]*[\"<]([^\">\\n]+)[\">]");
  // Only these characters are safe in #include lines and compilers' command lines.
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_ .+@/-]*");
  private static final Pattern HEADER_NAME = Pattern.compile(".*\\.(h|hh|hpp|cuh|cl|inc|inl)");

  private final PackContents contents;
  private final Field list;
  private final List<String> sources;
  private final List<String> includeFolders;
  private final Map<String, String> files = new TreeMap<>();
  private final Queue<String> unread = new ArrayDeque<>();

  SourceTree(Field list, List<Field> includes, PackContents contents) {
    this.contents = contents;
    this.list = list;
    sources = list.items(1, PackContents.MAX_ENTRIES).stream().map(SourceTree::name).toList();

    includeFolders = includes.stream().map(SourceTree::name).toList();
    unread.addAll(sources);
    // An #include may name a macro, which we cannot follow. So every header in these folders is
    // read.
    for (Field folder : includes) {
      folder.require(!contents.lacksFolder(name(folder)), "a folder of the pack");
      contents.list(name(folder)).stream()
          .filter(HEADER_NAME.asMatchPredicate().and(PLAIN_NAME.asMatchPredicate()))
          .forEach(unread::add);
    }
    while (!unread.isEmpty()) {
      files.computeIfAbsent(unread.remove(), this::read);
    }
  }

  Source source(String title, String prelude, List<String> options, boolean needsNvcc) {
    return new Source(
        title,
        prelude + sources.stream().map(Source::include).collect(Collectors.joining()),
        options,
        files,
        includeFolders,
        needsNvcc);
  }

  /** Reads a file, and queues each file of the pack that one of its #include lines could mean. */
  private String read(String name) {
    String text = contents.source(name, list);
    String folder = name.substring(0, name.lastIndexOf('/') + 1);
    List<String> searched = new ArrayList<>(List.of(folder, ""));
    searched.addAll(includeFolders);
    for (Matcher include = INCLUDE.matcher(text); include.find(); ) {
      for (String base : searched) {
        Optional<String> path = normalized(base + "/" + include.group(1));
        path.filter(PLAIN_NAME.asMatchPredicate()).filter(contents::exists).ifPresent(unread::add);
      }
    }
    return text;
  }

  private static String name(Field field) {
    String name = PackContents.fileName(field).replace('\\', '/');
    field.require(
        PLAIN_NAME.matcher(name).matches() && normalized(name).isPresent(),
        "a name inside the pack's folder, of letters, digits, spaces and _.+@/-");
    return normalized(name).orElseThrow();
  }

  /** Returns the path within the pack, or empty if it leads out of the pack. */
  private static Optional<String> normalized(String path) {
    List<String> parts = new ArrayList<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..")) {
        if (parts.isEmpty()) {
          return Optional.empty();
        }
        parts.removeLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    return Optional.of(String.join("/", parts));
  }
}
