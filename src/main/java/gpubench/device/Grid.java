package gpubench.device;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The threads of one launch. Each list has an entry for each of up to three axes.
 *
 * @param groups the number of groups, which CUDA calls blocks
 * @param group the number of threads in a group
 * @param offset OpenCL's global work offset
 * @param sharedBytes CUDA's dynamic shared memory for each group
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
    IntStream axes = IntStream.range(0, groups.size());
    return axes.mapToLong(axis -> groups.get(axis) * group.get(axis)).toArray();
  }

  public long[] localSizes() {
    return group.stream().mapToLong(Long::longValue).toArray();
  }

  /** Returns the offsets, or nothing if they are all 0. */
  public Optional<long[]> offsets() {
    if (offset.stream().allMatch(each -> each == 0)) {
      return Optional.empty();
    }
    return Optional.of(offset.stream().mapToLong(Long::longValue).toArray());
  }
}
