#include "dispatch.h"

extern const w2v_kernel w2v_avx512, w2v_avx2, w2v_neon, w2v_portable;
extern const w2v_tile_kernel w2v_avx512_tiles, w2v_avx2_tiles, w2v_neon_tiles, w2v_portable_tiles;

const w2v_kernel *w2v_kernel_at(int index) {
    const w2v_kernel *usable[4];
    int count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq"))
        usable[count++] = &w2v_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &w2v_avx2;
#elif defined(__aarch64__)
    usable[count++] = &w2v_neon;
#endif
    usable[count++] = &w2v_portable;
    return index < count ? usable[index] : NULL;
}

const w2v_tile_kernel *w2v_tiles_of(const w2v_kernel *kernel) {
#if defined(__x86_64__)
    /* The first CPUs with AVX-512 lack VNNI, and use AVX2 for tiles. */
    if (kernel == &w2v_avx512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vnni"))
        return &w2v_avx512_tiles;
    if (kernel != &w2v_portable) return &w2v_avx2_tiles;
#elif defined(__aarch64__)
    if (kernel != &w2v_portable) return &w2v_neon_tiles;
#endif
    return &w2v_portable_tiles;
}
