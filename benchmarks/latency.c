/* Prints the nanoseconds in which a cache line passes between two CPUs. It needs Linux.
 *
 * Two threads, each bound to one of the CPUs in the arguments, take turns to raise a counter. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP = 1000, PASSES = 50000 };

typedef struct {
    int cpu, parity;
    double nanoseconds;
} player;

static _Alignas(128) atomic_long passes;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * time.tv_sec + time.tv_nsec;
}

static void *play(void *argument) {
    player *self = argument;
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(self->cpu, &cpus);
    if (pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus)) exit(1);
    double started = 0;
    for (long own = self->parity; own < WARM_UP + PASSES; own += 2) {
        while (atomic_load_explicit(&passes, memory_order_acquire) != own) continue;
        atomic_store_explicit(&passes, own + 1, memory_order_release);
        if (own == WARM_UP) started = now();
    }
    self->nanoseconds = (now() - started) / PASSES;
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    player even = {atoi(arguments[1]), 0, 0}, odd = {atoi(arguments[2]), 1, 0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, play, &odd)) return 1;
    play(&even);
    pthread_join(thread, NULL);
    printf("%.0f\n", even.nanoseconds);
}
