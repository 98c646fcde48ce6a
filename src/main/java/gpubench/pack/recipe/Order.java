package gpubench.pack.recipe;

/** How bytes that are written most significant first lie in a device's memory. */
public enum Order {
  BIG,
  LITTLE,
  /** Each four bytes are one of the device's own 32-bit numbers. */
  WORDS;

  /** Converts from the written order to the stored one, or back. */
  public byte[] arrange(byte[] bytes) {
    byte[] arranged = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      arranged[i] =
          bytes[
              switch (this) {
                case BIG -> i;
                case LITTLE -> bytes.length - 1 - i;
                case WORDS -> i ^ 3;
              }];
    }
    return arranged;
  }
}
