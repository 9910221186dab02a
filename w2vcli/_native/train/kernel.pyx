"""Lists the kernels that this CPU can run, and chooses one.

A *kernel* is the inner loops of training, written in C and compiled for one instruction set.
"""

import os

from libc.stdint cimport uintptr_t

from w2vcli.errors import W2VError

cdef extern from "kernel/dispatch.h":
    const w2v_kernel *w2v_kernel_at(int index)
    const w2v_tile_kernel *w2v_tiles_of(const w2v_kernel *kernel)

ROW_ALIGN = W2V_ROW_ALIGN
WIDEST_TILE_WINDOW = W2V_WIDEST_WINDOW
TOP_ROW_RATE = 1 << W2V_TOP_RATE_BITS


cdef class Buffers:
    """Allocates C arrays that are freed together with this object.

    No two arrays share a cache line, so threads that write to their own arrays do not slow each
    other down.
    """

    def __cinit__(self):
        self.owned = []

    cdef void *take(self, size_t size) except NULL:
        """Returns a new array of `size` zero bytes, aligned to 128 bytes."""
        cdef bytearray memory = bytearray(size + 256)
        self.owned.append(memory)
        return <void *>((<uintptr_t><char *>memory + 127) & ~<uintptr_t>127)


cdef char *first_row(matrix) except NULL:
    """Returns the address of a NumPy matrix's first row.

    Raises:
        ValueError: The rows do not start on cache lines, as the kernel requires.
    """
    cdef uintptr_t address = matrix.ctypes.data, line = W2V_ROW_ALIGN * sizeof(float)
    if address % line or matrix.strides[0] % line:
        raise ValueError("the kernel needs a matrix from w2vcli.model.model.zero_matrix")
    return <char *>address


cdef class Kernel:
    """The C functions of one instruction set."""

    @property
    def name(self):
        """The name by which the environment variable W2V_KERNEL selects this kernel."""
        return self.functions.name.decode()

    @property
    def tile_width(self):
        """The number of 16-bit values in one SIMD register of the tile kernel."""
        return self.tiles.width

    def update(self, float[:, :] matrix, inputs, outputs, labels, offsets, float alpha, *,
               bint average=False, bint unit_inputs=False, bint softmax=False, rates=None):
        """Trains one block of the matrix's rows in place, for tests.

        Args:
            matrix: Holds both the input rows and the output rows, laid out by `zero_matrix`.
            inputs: The indices of the input rows.
            outputs: The indices of the output rows.
            labels: Each output's label.
            offsets: The number that is added to each output's scores.
            alpha: The learning rate.
            average: Whether to score the mean of the inputs, as CBOW does.
            unit_inputs: Whether to rescale the inputs to length 1 afterwards.
            softmax: Whether to use a softmax in place of the logistic loss.
            rates: None for plain SGD, or a pair of arrays of learning rate factors. `rates[0]` has
                a factor for each row of the matrix. `rates[1]` has two rows: the column factors of
                the inputs, and the column factors of the outputs.

        Returns:
            The loss, and the *pull*, which is the sum of label - sigmoid(score) over all scores.
            The pull is 0 for a softmax.

        Raises:
            ValueError: There is no input, or there are more than 16 inputs without `average`.
        """
        if not inputs or (len(inputs) > W2V_PANEL_INPUTS and not average):
            raise ValueError(f"a block takes 1 to {W2V_PANEL_INPUTS} inputs")
        cdef Buffers buffers = Buffers()
        cdef size_t room = len(outputs) + W2V_OVERREAD
        cdef float *label_list = <float *>buffers.take(room * sizeof(float))
        cdef float *offset_list = <float *>buffers.take(room * sizeof(float))
        cdef float *input_rates = <float *>buffers.take(len(inputs) * sizeof(float))
        cdef float *output_rates = <float *>buffers.take(room * sizeof(float))
        cdef w2v_block block = w2v_block(
            <float **>buffers.take(len(inputs) * sizeof(float *)),
            <float **>buffers.take(room * sizeof(float *)),
            label_list, offset_list, input_rates, output_rates, &matrix[0, 0], len(inputs),
            len(outputs))
        for i, row in enumerate(inputs):
            block.inputs[i] = &matrix[<Py_ssize_t>row, 0]
            input_rates[i] = rates[0][row] if rates else 1
        for i, row in enumerate(outputs):
            block.outputs[i] = &matrix[<Py_ssize_t>row, 0]
            label_list[i], offset_list[i] = labels[i], offsets[i]
            output_rates[i] = rates[0][row] if rates else 1
        cdef size_t scratch = w2v_scratch_floats(matrix.shape[1], len(outputs) * softmax)
        cdef w2v_step step = w2v_step(matrix.shape[1], average, unit_inputs, alpha, NULL, NULL,
                                      <float *>buffers.take(scratch * sizeof(float)), 0, 0, 0)
        if rates:
            step.input_columns = <float *>first_row(rates[1][:1])
            step.output_columns = <float *>first_row(rates[1][1:])
        (self.functions.softmax if softmax else self.functions.logistic)(&step, &block, 1)
        return step.loss, step.pull


def available():
    """Returns a dict of the kernels that this CPU can run, by name, with the fastest first."""
    cdef Kernel kernel
    kernels = {}
    while w2v_kernel_at(len(kernels)):
        kernel = Kernel()
        kernel.functions = w2v_kernel_at(len(kernels))
        kernel.tiles = w2v_tiles_of(kernel.functions)
        kernels[kernel.name] = kernel
    return kernels


def chosen():
    """Returns the kernel that the environment variable W2V_KERNEL names, or else the fastest.

    Raises:
        W2VError: W2V_KERNEL names no kernel that this CPU can run.
    """
    kernels = available()
    name = os.environ.get("W2V_KERNEL") or next(iter(kernels))
    if name not in kernels:
        raise W2VError(f"W2V_KERNEL={name}: this CPU has no such kernel; "
                       f"unset it, or choose from {', '.join(kernels)}")
    return kernels[name]
