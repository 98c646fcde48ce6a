package gpubench.family;

import org.bouncycastle.crypto.digests.Blake2bDigest;

/** BLAKE2b, on which both Argon2 and Autolykos are built. */
final class Blake2b {
  private Blake2b() {}

  /** Hashes the parts as one message, and returns a digest of {@code length} bytes. */
  static byte[] hash(int length, byte[]... parts) {
    Blake2bDigest blake = new Blake2bDigest(Byte.SIZE * length);
    for (byte[] part : parts) {
      blake.update(part, 0, part.length);
    }
    byte[] digest = new byte[length];
    blake.doFinal(digest, 0);
    return digest;
  }
}
