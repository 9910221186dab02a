/* Converts floats to and from decimal text, several times faster than printf and strtof. */
#ifndef W2V_DECIMAL_H
#define W2V_DECIMAL_H

#define W2V_LONGEST_NUMBER 48 /* enough bytes for -FLT_MAX in the format %f */

/* Both functions write a finite value at `to`, and return a pointer to the end of the text. */
char *w2v_write_exact(char *to, float value); /* just enough digits to read back the same float */
char *w2v_write_fixed(char *to, float value); /* as printf's %f */

/* Parses [start, end) into `value`, and returns whether the whole range is one number. NaN and
 * infinity count as numbers. */
int w2v_read_number(const char *start, const char *end, float *value);

#endif
