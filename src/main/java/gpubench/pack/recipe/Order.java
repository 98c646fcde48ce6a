package gpubench.pack.recipe;

/** The order in a device's memory of bytes that, as hex, are written most significant first. */
public enum Order {
  BIG,
  LITTLE,
  /** Each four bytes are one of the device's own 32-bit numbers. */
  WORDS;

  /** Converts from the written order to the stored one, or back. */
  public byte[] arrange(byte[] bytes) {
    byte[] arranged = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      int from =
          switch (this) {
            case BIG -> i;
            case LITTLE -> bytes.length - 1 - i;
            case WORDS -> i ^ 3;
          };
      arranged[i] = bytes[from];
    }
    return arranged;
  }
}
