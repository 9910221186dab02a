/* The kernel for any CPU: the compiler maps 4 lanes onto whatever the baseline offers. */
#define TARGET
#define LANES 4
#include "update.h"
const w2v_kernel w2v_portable = {"portable", update_logistic, update_softmax, add_rows, merge_copies};
