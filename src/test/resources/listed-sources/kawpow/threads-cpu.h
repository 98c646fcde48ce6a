// The CPU shape: one thread takes LANES_PER_THREAD nonces, and keeps IN_FLIGHT reads on their way by prefetching.

#ifdef SHAPE_CPU
#if LANES_PER_THREAD % 32 != 0 || LANES_PER_THREAD % IN_FLIGHT != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32 and of IN_FLIGHT"
#endif
#endif
