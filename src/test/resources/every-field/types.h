#ifdef __CUDACC__
#include <stdint.h>
#include <stdexcept>
#define KERNEL __global__
#define GLOBAL
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
typedef uint8_t byte;
typedef bool flag;
void host_code() { throw std::runtime_error("only nvcc takes this"); }
#else
#define KERNEL __kernel
#define GLOBAL __global
#define THREAD get_global_id(0)
typedef uchar byte;
typedef uchar flag;
#endif
