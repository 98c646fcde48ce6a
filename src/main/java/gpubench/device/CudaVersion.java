package gpubench.device;

/** A CUDA version in the driver's own numbering, in which 12080 is 12.8. */
public record CudaVersion(int number) {
  public static CudaVersion of(int major, int minor) {
    return new CudaVersion(major * 1000 + minor * 10);
  }

  public int major() {
    return number / 1000;
  }

  public boolean isNewerThan(CudaVersion other) {
    return number > other.number;
  }

  @Override
  public String toString() {
    return major() + "." + number % 1000 / 10;
  }
}
