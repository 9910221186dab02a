# Two ids in the cache are not rows. Adding 2 wraps them round to 0 and 1, for table lookups.
cdef extern from *:
    """
    #define W2V_ID_UNKNOWN 0xfffffffeu
    #define W2V_ID_LINE_END 0xffffffffu
    """
    const unsigned int UNKNOWN_ID "W2V_ID_UNKNOWN"
    const unsigned int LINE_END_ID "W2V_ID_LINE_END"

cdef enum:
    NODE_SHIFT = 31  # An output id with this bit set is a node of the Huffman tree.
