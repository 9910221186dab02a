# Two values in the id cache are not rows of the model: an out-of-vocabulary token, and a line end.
# Adding 2 to every id wraps these two round to 0 and 1, so that any id can index a lookup table.
cdef extern from *:
    """
    #define W2V_ID_UNKNOWN 0xfffffffeu
    #define W2V_ID_LINE_END 0xffffffffu
    """
    const unsigned int UNKNOWN_ID "W2V_ID_UNKNOWN"
    const unsigned int LINE_END_ID "W2V_ID_LINE_END"

cdef enum:
    NODE_SHIFT = 31  # An output id with this bit set is a node of the Huffman tree.
