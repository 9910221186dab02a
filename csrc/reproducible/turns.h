/* Numbered jobs in phases. Any thread may do any job, but only once the phase before is done.
 *
 * Unlike a barrier, this never waits for a thread that holds no job. */
#ifndef W2V_TURNS_H
#define W2V_TURNS_H

#include <pthread.h>
#include <stdint.h>

enum { W2V_SPINS = 200000 }; /* about as long as a job: sleeping and waking would take longer */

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

static inline int64_t w2v_claim(w2v_turns *turns) {
    return __atomic_fetch_add(&turns->claimed, 1, __ATOMIC_RELAXED);
}

static inline int w2v_are_done(w2v_turns *turns, int64_t jobs) {
    return __atomic_load_n(&turns->done, __ATOMIC_ACQUIRE) >= jobs;
}

static inline void w2v_await(w2v_turns *turns, int64_t phase_start) {
    for (int spin = 0; spin < W2V_SPINS; spin++)
        if (w2v_are_done(turns, phase_start)) return;
    pthread_mutex_lock(&turns->lock);
    while (!w2v_are_done(turns, phase_start)) pthread_cond_wait(&turns->phase_ended, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

static inline void w2v_finish(w2v_turns *turns, int64_t phase_end) {
    if (__atomic_add_fetch(&turns->done, 1, __ATOMIC_ACQ_REL) == phase_end) {
        pthread_mutex_lock(&turns->lock);
        pthread_cond_broadcast(&turns->phase_ended);
        pthread_mutex_unlock(&turns->lock);
    }
}

#endif
