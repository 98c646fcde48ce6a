package gpubench.device;

/**
 * What one compiled CUDA kernel needs, as the assembler reports it.
 *
 * @param spillBytes the bytes that each thread stores to memory for lack of registers
 * @param sharedBytes the static shared memory of a block
 */
public record KernelResources(int registers, int spillBytes, int sharedBytes) {
  public String inWords() {
    return "%s registers, %s bytes of spills, %s bytes of shared memory"
        .formatted(registers, spillBytes, sharedBytes);
  }

  /** Returns the needs of a hash that has both kernels: the larger needs, and all the spills. */
  public KernelResources with(KernelResources other) {
    return new KernelResources(
        Math.max(registers, other.registers),
        spillBytes + other.spillBytes,
        Math.max(sharedBytes, other.sharedBytes));
  }
}
