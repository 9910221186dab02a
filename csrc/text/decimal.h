/* Floats to and from decimal text, several times faster than printf and strtof. */
#ifndef W2V_DECIMAL_H
#define W2V_DECIMAL_H

#define W2V_LONGEST_NUMBER 48 /* -FLT_MAX as %f */

/* Both write a finite value at `to`, and return the end of it. */
char *w2v_write_exact(char *to, float value); /* as few digits as read back to the same float */
char *w2v_write_fixed(char *to, float value); /* as printf's %f */

/* Whether all of [start, end) is one number. NaN and infinity are numbers here. */
int w2v_read_number(const char *start, const char *end, float *value);

#endif
