package gpubench.pack;

import gpubench.text.Setting;
import java.util.List;
import java.util.stream.Stream;

/**
 * A pack as the user names it: {@code PACK}, or {@code PACK:NAME=VALUE,NAME=VALUE} for the pack
 * with other parameters.
 *
 * @param place the pack's folder, or the name of a built-in pack
 * @param suffix the colon and what follows it, or ""
 * @param origin the option or argument that gave the name
 */
public record PackName(String place, String suffix, String origin) {
  /** A folder's own name may hold colons, so the longest part that names a pack is the place. */
  public static PackName of(Setting name) {
    String text = name.text();
    if (text.isEmpty()) {
      throw name.invalid("a pack's folder or name");
    }
    for (int end = text.length(); end > 0; end = text.lastIndexOf(':', end - 1)) {
      if (Packs.exists(text.substring(0, end))) {
        return new PackName(text.substring(0, end), text.substring(end), name.origin());
      }
    }
    String place = text.replaceFirst("(?s)(?<=.):\\s*[\\w-]+\\s*=.*", "");
    return new PackName(place, text.substring(place.length()), name.origin());
  }

  /** Returns the pack with its own parameters, which the suffix has not changed. */
  public Pack base() {
    return Packs.find(place, origin);
  }

  /** Returns each NAME=VALUE of the suffix. */
  public List<Setting> assignments() {
    return suffix.isEmpty()
        ? List.of()
        : Revision.assignmentsIn(List.of(new Setting(place + ":", suffix.substring(1))));
  }

  /** Returns the suffix's assignments and those of --set. Refuses a name that both give. */
  public List<Setting> assignmentsWith(List<Setting> set) {
    return Revision.assignmentsIn(Stream.concat(assignments().stream(), set.stream()).toList());
  }

  /** Returns the pack with the values of the suffix and those of --set. */
  public Pack load(List<Setting> set) {
    Pack base = base();
    List<Setting> all = assignmentsWith(set);
    return all.isEmpty() ? base : Revision.of(base, all);
  }
}
