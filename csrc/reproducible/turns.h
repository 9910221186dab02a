/* Schedules the threads of a reproducible run. The work is a sequence of numbered jobs, grouped
 * into phases. Any thread may do any job, but only after all jobs of the previous phase are done.
 *
 * Unlike a barrier, this scheme never waits for a thread that has not claimed a job. */
#ifndef W2V_TURNS_H
#define W2V_TURNS_H

#include <pthread.h>
#include <stdint.h>

/* A waiting thread spins this many times before it sleeps. That takes about as long as one job, and
 * sleeping and waking would take longer. */
enum { W2V_SPINS = 200000 };

typedef struct {
    int64_t claimed;
    char padding[128];
    int64_t done;
    pthread_mutex_t lock;
    pthread_cond_t phase_ended;
} w2v_turns;

static inline void w2v_turns_init(w2v_turns *turns) {
    *turns = (w2v_turns){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .phase_ended = PTHREAD_COND_INITIALIZER};
}

/* Returns the number of the next job, which the calling thread must then do. */
static inline int64_t w2v_claim(w2v_turns *turns) {
    return __atomic_fetch_add(&turns->claimed, 1, __ATOMIC_RELAXED);
}

static inline int w2v_are_done(w2v_turns *turns, int64_t jobs) {
    return __atomic_load_n(&turns->done, __ATOMIC_ACQUIRE) >= jobs;
}

/* Waits until all jobs before `phase_start`, the first job of the caller's phase, are done. */
static inline void w2v_await(w2v_turns *turns, int64_t phase_start) {
    for (int spin = 0; spin < W2V_SPINS; spin++)
        if (w2v_are_done(turns, phase_start)) return;
    pthread_mutex_lock(&turns->lock);
    while (!w2v_are_done(turns, phase_start)) pthread_cond_wait(&turns->phase_ended, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

/* Counts a job as done. `phase_end` is the number of the first job of the next phase. */
static inline void w2v_finish(w2v_turns *turns, int64_t phase_end) {
    if (__atomic_add_fetch(&turns->done, 1, __ATOMIC_ACQ_REL) == phase_end) {
        pthread_mutex_lock(&turns->lock);
        pthread_cond_broadcast(&turns->phase_ended);
        pthread_mutex_unlock(&turns->lock);
    }
}

#endif
