/* The block update for any CPU: the compiler maps 4 elements onto whatever the baseline offers. */
#define TARGET
#define WIDTH 4
#include "update.h"
const w2v_kernel w2v_portable = {"portable", KERNEL_FUNCTIONS};
