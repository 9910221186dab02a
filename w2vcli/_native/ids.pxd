# The two ids in the cache that are not rows. With 2 added they wrap round to 0 and 1.
cdef extern from *:
    """
    #define W2V_ID_UNKNOWN 0xfffffffeu
    #define W2V_ID_LINE_END 0xffffffffu
    """
    const unsigned int UNKNOWN_ID "W2V_ID_UNKNOWN"
    const unsigned int LINE_END_ID "W2V_ID_LINE_END"
