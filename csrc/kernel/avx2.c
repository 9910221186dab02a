/* The kernel on 8 lanes. */
#if defined(__x86_64__)
#define TARGET __attribute__((target("avx2,fma,prfchw")))
#define LANES 8
#include "update.h"
const w2v_kernel w2v_avx2 = {"avx2", update_logistic, update_softmax, add_rows, merge_copies};
#endif
