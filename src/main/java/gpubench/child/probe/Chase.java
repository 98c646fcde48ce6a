package gpubench.child.probe;

import gpubench.device.Feature;
import java.util.ArrayList;
import java.util.List;

/**
 * One way for the probe to follow its chains. The ways cover every setting that the built-in packs
 * can tune to. {@code depth} is the chains of one thread, and {@code flavour} the kind of load or
 * prefetch.
 */
record Chase(int groupSize, int depth, int flavour, boolean vectorIndexes, int l2FetchBytes) {
  /** For wider reads, computing the addresses takes too little of the time for vectors to help. */
  static final int WIDEST_WITH_VECTOR_INDEXES = 256;

  private static final List<Integer> FLAVOURS = List.of(0, 1, 2);

  /** Returns the ways for a thread to issue its reads. */
  static List<Chase> waysToRead(List<Feature> features, int readBytes) {
    List<Chase> ways = new ArrayList<>();
    for (int flavour : FLAVOURS) {
      if (features.contains(Feature.OPENCL_CPU)) {
        for (int depth : List.of(32, 64, 128, 256)) {
          ways.add(new Chase(1, depth, flavour, false, 0));
          if (readBytes <= WIDEST_WITH_VECTOR_INDEXES) {
            ways.add(new Chase(1, depth, flavour, true, 0));
          }
        }
      } else {
        List.of(1, 2, 4, 8).forEach(depth -> ways.add(new Chase(128, depth, flavour, false, 0)));
      }
    }
    return ways;
  }

  /** Returns this way of reading in every group size and L2 fetch size. */
  List<Chase> waysToLaunch(List<Feature> features) {
    if (features.contains(Feature.OPENCL_CPU)) {
      return List.of(this);
    }
    List<Chase> ways = new ArrayList<>();
    for (int fetch : features.contains(Feature.CUDA) ? List.of(0, 32, 64, 128) : List.of(0)) {
      for (int size : List.of(32, 64, 128, 256, 512)) {
        ways.add(new Chase(size, depth, flavour, vectorIndexes, fetch));
      }
    }
    return ways;
  }

  @Override
  public String toString() {
    return String.format(
            "group_size=%s,depth=%s,flavour=%s%s",
            groupSize, depth, flavour, vectorIndexes ? ",vector_indexes=1" : "")
        + (l2FetchBytes == 0 ? "" : ",l2_fetch_bytes=" + l2FetchBytes);
  }
}
