#include "decimal.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Powers of ten that a double holds exactly. */
static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static char *write_scaled(char *to, int negative, uint64_t digits, int decimals) {
    char reversed[32];
    int count = 0;
    for (; digits || count <= decimals; digits /= 10) reversed[count++] = '0' + digits % 10;
    if (negative) *to++ = '-';
    while (count > decimals) *to++ = reversed[--count];
    *to++ = '.';
    while (count) *to++ = reversed[--count];
    return to;
}

char *w2v_write_exact(char *to, float value) {
    double magnitude = fabs(value);
    if (magnitude == 0) return write_scaled(to, signbit(value), 0, 1);
    if (magnitude >= 1e-9 && magnitude < 1e5) {
        int decimals = 1;
        while (magnitude * TENS[decimals] < 1e5) decimals++;
        /* Try six significant digits, and then more until the value reads back exactly. Nine digits
         * are always enough. */
        for (;; decimals++) {
            double digits = rint(magnitude * TENS[decimals]);
            if ((float)(digits / TENS[decimals]) != (float)magnitude) continue;
            to = write_scaled(to, value < 0, (uint64_t)digits, decimals);
            while (to[-1] == '0' && to[-2] != '.') to--;
            return to;
        }
    }
    return to + snprintf(to, W2V_LONGEST_NUMBER, "%.9g", value);
}

char *w2v_write_fixed(char *to, float value) {
    double magnitude = fabs(value);
    if (magnitude >= 1e12) return to + snprintf(to, W2V_LONGEST_NUMBER, "%f", value);
    /* A float times 1e6 is exact in a double, so this rounds as printf does. */
    return write_scaled(to, signbit(value), (uint64_t)rint(magnitude * 1e6), 6);
}

static int read_with_libc(const char *start, const char *end, float *value) {
    char copy[128], *stop;
    size_t length = end - start;
    if (!length || length >= sizeof copy) return 0;
    memcpy(copy, start, length);
    copy[length] = 0;
    if (strpbrk(copy, "xX")) return 0; /* strtod would accept hexadecimal */
    *value = (float)strtod(copy, &stop);
    return stop == copy + length;
}

int w2v_read_number(const char *start, const char *end, float *value) {
    int negative = start < end && *start == '-';
    const char *at = start + negative, *point = NULL;
    uint64_t digits = 0;
    for (; at < end; at++) {
        if (*at >= '0' && *at <= '9') digits = 10 * digits + (uint64_t)(*at - '0');
        else if (*at == '.' && !point) point = at;
        else return read_with_libc(start, end, value);
    }
    ptrdiff_t count = end - start - negative - (point != NULL);
    if (count < 1 || count > 15) return read_with_libc(start, end, value);
    /* Both operands are exact, so the quotient is the nearest double. */
    double magnitude = (double)(int64_t)digits / TENS[point ? end - point - 1 : 0];
    *value = (float)copysign(magnitude, 0.5 - negative);
    return 1;
}
