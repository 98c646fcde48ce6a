package gpubench.child.kernel;

import gpubench.device.Device;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Storage;
import gpubench.system.Sha256;
import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import gpubench.system.error.OutOfMemoryException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** One of a pack's buffers. It has several parts if it exceeds the device's limit for a buffer. */
public final class SplitBuffer implements AutoCloseable {
  public static final int ITEM_BYTES = Reference.ITEM_WORDS * Integer.BYTES;
  static final int UNSPLIT_SHIFT = 31;

  private static final int CHUNK_WORDS = 1 << 20;

  final List<Device.Buffer> parts = new ArrayList<>();
  final long bytes;
  private final long partBytes;

  SplitBuffer(OpenDevice openDevice, Storage storage, long wantedBytes) {
    this(openDevice, storage, wantedBytes, openDevice.device.largestBufferBytes());
  }

  private SplitBuffer(OpenDevice openDevice, Storage storage, long wantedBytes, long limit) {
    bytes = Math.max(1, Math.ceilDiv(wantedBytes, Integer.BYTES)) * Integer.BYTES;
    // A buffer too large even in parts is asked for whole, so that the driver's error explains it.
    partBytes =
        bytes <= limit || bytes > capacity(storage, limit) ? bytes : Long.highestOneBit(limit);
    try {
      for (long start = 0; start < bytes; start += partBytes) {
        parts.add(openDevice.allocate(storage.name(), Math.min(partBytes, bytes - start)));
      }
    } catch (OutOfMemoryException e) {
      close();
      throw e;
    }
  }

  /** Copies its first bytes into parts of the same size, since a kernel is told only one size. */
  SplitBuffer copyOfStart(OpenDevice openDevice, Storage storage, long wantedBytes) {
    SplitBuffer copy = new SplitBuffer(openDevice, storage, wantedBytes, partBytes);
    for (int i = 0; i < copy.parts.size(); i++) {
      part(i).copyTo(0, copy.part(i), 0, copy.part(i).bytes());
    }
    return copy;
  }

  /** Returns the most bytes that the storage can hold if one buffer has that limit. */
  static long capacity(Storage storage, long limit) {
    return Math.max(limit, Math.min(Long.highestOneBit(limit), 1L << 48) * storage.parts());
  }

  /** Kernels take every possible part, so this returns the first for one that does not exist. */
  Device.Buffer part(int index) {
    return parts.get(index < parts.size() ? index : 0);
  }

  int partShift() {
    return parts.size() == 1 ? UNSPLIT_SHIFT : Long.numberOfTrailingZeros(partBytes / ITEM_BYTES);
  }

  public int[] read(long offset, int words) {
    int here = (int) Math.min(words, (partBytes - offset % partBytes) / Integer.BYTES);
    int[] first = part((int) (offset / partBytes)).read(offset % partBytes, here);
    return here == words
        ? first
        : Words.joined(first, read(offset + (long) here * Integer.BYTES, words - here));
  }

  /** Copies that many of the first bytes of a buffer's parts to the stream. */
  static void copy(
      List<Device.Buffer> parts, long length, OutputStream target, OpenDevice openDevice)
      throws IOException {
    long left = length;
    for (Device.Buffer part : parts) {
      for (long at = 0; at < part.bytes() && left > 0; ) {
        openDevice.working("reading a buffer");
        int words =
            (int)
                Math.min(
                    CHUNK_WORDS, Math.ceilDiv(Math.min(left, part.bytes() - at), Integer.BYTES));
        byte[] chunk = Words.bytes(part.read(at, words));
        target.write(chunk, 0, (int) Math.min(left, chunk.length));
        at += chunk.length;
        left -= chunk.length;
      }
    }
  }

  /** Returns the SHA-256 of that many of its first bytes, in hex. */
  public String sha256(long length, OpenDevice openDevice) {
    MessageDigest digest = Sha256.start();
    try {
      copy(
          parts,
          length,
          new DigestOutputStream(OutputStream.nullOutputStream(), digest),
          openDevice);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  void fill(int word) {
    parts.forEach(part -> part.fill(word));
  }

  void write(IntBuffer content) {
    for (int start = 0; start < content.capacity(); start += CHUNK_WORDS) {
      int[] chunk = new int[Math.min(CHUNK_WORDS, content.capacity() - start)];
      content.get(start, chunk);
      part(0).write((long) start * Integer.BYTES, Words.bytes(chunk));
    }
  }

  void write(Storage.DataFile content, OpenDevice openDevice) {
    Path file = Path.of(content.file());
    try (DigestInputStream stream =
        new DigestInputStream(Files.newInputStream(file), Sha256.start())) {
      for (long start = 0; start < content.bytes(); start += CHUNK_WORDS) {
        openDevice.working("loading a file");
        int length = (int) Math.min(CHUNK_WORDS, content.bytes() - start);
        part(0).write(start, Arrays.copyOf(stream.readNBytes(length), length));
      }
      if (!HexFormat.of().formatHex(stream.getMessageDigest().digest()).equals(content.sha256())) {
        throw new BadInputException(
            file + " has changed since the pack was read. Leave it alone, and start again.");
      }
    } catch (IOException e) {
      throw new BadInputException("cannot read " + file, e, "Restore it, and start again.");
    }
  }

  @Override
  public void close() {
    parts.forEach(Device.Buffer::close);
  }
}
