/* The machine's multiply-add peak: independent chains in registers, on argv[1] threads.
 * Prints multiply-adds a second. Build with -O2 -march=native -ffp-contract=fast -pthread. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif

enum { CHAINS = 12, STEPS = 200000000, MOST_THREADS = 1024 };
typedef float vec __attribute__((vector_size(4 * LANES)));
static volatile float unknown = 0.5f;

static void *spin(void *unused) {
    vec chain[CHAINS], factor = (vec){0} + unknown, sum = {0};
    for (int i = 0; i < CHAINS; i++) chain[i] = factor * (float)i;
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) chain[i] = chain[i] * factor + factor;
    }
    for (int i = 0; i < CHAINS; i++) sum += chain[i];
    for (int lane = 0; lane < LANES; lane++) unknown = sum[lane] * 0 + 0.5f;
    return unused;
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 1;
    pthread_t threads[MOST_THREADS];
    struct timespec start, stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < count; i++) pthread_create(threads + i, NULL, spin, NULL);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &stop);
    double seconds = (stop.tv_sec - start.tv_sec) + (stop.tv_nsec - start.tv_nsec) * 1e-9;
    printf("%.4g\n", (double)count * STEPS * CHAINS * LANES / seconds);
}
