// Zeroes as much local memory as every OpenCL device must have. LocalMemory.java says why.

__kernel void clear_local(uint zero) {
  volatile __local ulong words[4096];
  for (int i = 0; i < 4096; i++) words[i] = zero;
}
