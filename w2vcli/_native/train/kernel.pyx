"""Lists the kernels that this CPU can run, and chooses one."""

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
    """Zeroed C arrays that live as long as this object, and share no cache line."""

    def __cinit__(self):
        self.owned = []

    cdef void *take(self, size_t size) except NULL:
        cdef bytearray memory = bytearray(size + 256)
        self.owned.append(memory)
        return <void *>((<uintptr_t><char *>memory + 127) & ~<uintptr_t>127)


cdef char *first_row(matrix) except NULL:
    cdef uintptr_t address = matrix.ctypes.data, line = W2V_ROW_ALIGN * sizeof(float)
    if address % line or matrix.strides[0] % line:
        raise ValueError("the kernel needs a matrix from w2vcli.model.model.zero_matrix")
    return <char *>address


cdef class Kernel:
    """The C functions of one instruction set."""

    @property
    def name(self):
        return self.functions.name.decode()

    @property
    def tile_width(self):
        """The number of 16-bit values in a register."""
        return self.tiles.width

    def update(self, float[:, :] matrix, inputs, outputs, labels, offsets, float alpha, *,
               bint average=False, bint unit_inputs=False, bint softmax=False, rates=None):
        """Takes one step on one block of the matrix's rows, for tests. Returns its loss and pull.

        `rates` has the rate of each of the matrix's rows, and the column rates of both sides.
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
    """Returns the kernels by name, the fastest first."""
    cdef Kernel kernel
    kernels = {}
    while w2v_kernel_at(len(kernels)):
        kernel = Kernel()
        kernel.functions = w2v_kernel_at(len(kernels))
        kernel.tiles = w2v_tiles_of(kernel.functions)
        kernels[kernel.name] = kernel
    return kernels


def chosen():
    """Returns the kernel that W2V_KERNEL names, or else the fastest."""
    kernels = available()
    name = os.environ.get("W2V_KERNEL") or next(iter(kernels))
    if name not in kernels:
        raise W2VError(f"W2V_KERNEL={name}: this CPU has no such kernel; "
                       f"unset it, or choose from {', '.join(kernels)}")
    return kernels[name]
