// For loops over a warp's lanes: compiled a second time for wider vectors, where the processor has
// them.
#ifndef WARPLAB_SIM_VECTOR_H
#define WARPLAB_SIM_VECTOR_H

#if defined(__x86_64__) && !defined(__clang__)
#define CLONED_FOR(feature) __attribute__((target_clones(feature, "default")))
// A result that is also a source is read and written in the same lane only.
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define CLONED_FOR(feature)
#define INDEPENDENT
#endif

#define VECTORISED CLONED_FOR("avx2")

#endif
