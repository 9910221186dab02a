/* Runs blocks through one kernel, for builds that cannot be loaded into this Python.
 *
 * A case on stdin is the fields of `c`, and then the arrays in the order in which they are read.
 * The answer on stdout is the loss, the pull and the matrix. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blocks/blocks.h"

extern const w2v_kernel KERNEL;

static void *read_array(size_t count, size_t spare, size_t width) {
    size_t bytes = ((count + spare) * width + 63) / 64 * 64;
    void *array = memset(aligned_alloc(64, bytes), 0, bytes);
    if (fread(array, width, count, stdin) != count) exit(1);
    return array;
}

int main(void) {
    struct {
        int rows, stride, size, inputs, outputs, average, unit_inputs, softmax, scaled;
        float alpha;
    } c;
    while (fread(&c, sizeof c, 1, stdin)) {
        int *numbers = read_array(c.inputs + c.outputs, 0, sizeof(int));
        float *labels = read_array(c.outputs, W2V_OVERREAD, sizeof(float));
        float *offsets = read_array(c.outputs, W2V_OVERREAD, sizeof(float));
        float *matrix = read_array((size_t)c.rows * c.stride, 0, sizeof(float));
        float *rates = read_array(c.scaled * (c.inputs + c.outputs), W2V_OVERREAD, sizeof(float));
        float *columns = read_array(c.scaled * 2 * c.stride, 1, sizeof(float));
        float **rows = read_array(0, c.inputs + c.outputs + W2V_OVERREAD, sizeof(float *));
        float *scratch = read_array(0, w2v_scratch_floats(c.size, c.softmax * c.outputs), 4);
        for (int i = 0; i < c.inputs + c.outputs; i++) rows[i] = matrix + numbers[i] * c.stride;

        w2v_block block = {rows, rows + c.inputs, labels, offsets, rates, rates + c.inputs,
                           matrix, c.inputs, c.outputs};
        w2v_step step = {c.size, c.average, c.unit_inputs, c.alpha, .scratch = scratch};
        if (c.scaled) step.input_columns = columns, step.output_columns = columns + c.stride;
        (c.softmax ? KERNEL.softmax : KERNEL.logistic)(&step, &block, 1);
        fwrite(&step.loss, sizeof(double), 1, stdout);
        fwrite(&step.pull, sizeof(double), 1, stdout);
        fwrite(matrix, sizeof(float), (size_t)c.rows * c.stride, stdout);
        free(numbers), free(labels), free(offsets), free(matrix), free(rows), free(scratch);
        free(rates), free(columns);
    }
}
