package gpubench.family.custom;

import static gpubench.pack.SourceFiles.PLAIN_NAME;
import static gpubench.pack.SourceFiles.normalized;

import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.SourceFiles;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The files that a custom kernel's compiler gets: its sources, and the headers of its pack. */
final class SourceTree {
  private static final Pattern HEADER_NAME = Pattern.compile(".*\\.(h|hh|hpp|cuh|cl|inc|inl)");

  private final List<String> sources;
  private final List<String> includeFolders;
  private final SourceFiles files;

  SourceTree(Field list, List<Field> includes, PackContents contents) {
    sources = list.items(1, PackContents.MAX_ENTRIES).stream().map(SourceTree::name).toList();
    for (Field folder : includes) {
      folder.require(!contents.lacksFolder(name(folder)), "a folder of the pack");
    }
    includeFolders = includes.stream().map(SourceTree::name).toList();
    files = new SourceFiles(contents::exists, name -> contents.source(name, list), includeFolders);
    files.read(sources);
    // Only the compiler can follow an #include of a macro, so read every header in these folders.
    files.read(
        includeFolders.stream()
            .flatMap(folder -> contents.list(folder).stream())
            .filter(HEADER_NAME.asMatchPredicate().and(PLAIN_NAME.asMatchPredicate()))
            .toList());
  }

  Source source(String title, String prelude, List<String> options, boolean needsNvcc) {
    return new Source(
        title,
        prelude + sources.stream().map(Source::include).collect(Collectors.joining()),
        options,
        files.texts(),
        includeFolders,
        needsNvcc);
  }

  private static String name(Field field) {
    String name = PackContents.fileName(field).replace('\\', '/');
    field.require(
        PLAIN_NAME.matcher(name).matches() && normalized(name).isPresent(),
        "a name inside the pack's folder, of letters, digits, spaces and _.+@/-");
    return normalized(name).orElseThrow();
  }
}
