package gpubench.device;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The threads of one launch, along up to three axes. Only OpenCL has an {@code offset}, and only
 * CUDA {@code sharedBytes}.
 */
public record Grid(List<Long> groups, List<Long> group, List<Long> offset, int sharedBytes) {

  public static Grid line(int groups, int groupSize) {
    return new Grid(List.of((long) groups), List.of((long) groupSize), List.of(0L), 0);
  }

  public int groupsAlong(int axis) {
    return axis < groups.size() ? groups.get(axis).intValue() : 1;
  }

  public int groupAlong(int axis) {
    return axis < group.size() ? group.get(axis).intValue() : 1;
  }

  public int groupSize() {
    return groupAlong(0) * groupAlong(1) * groupAlong(2);
  }

  public long[] globalSizes() {
    return IntStream.range(0, groups.size())
        .mapToLong(axis -> groups.get(axis) * group.get(axis))
        .toArray();
  }

  public long[] localSizes() {
    return group.stream().mapToLong(Long::longValue).toArray();
  }

  /** Empty where every offset is 0. */
  public Optional<long[]> offsets() {
    return Optional.of(offset.stream().mapToLong(Long::longValue).toArray())
        .filter(_ -> offset.stream().anyMatch(each -> each != 0));
  }
}
