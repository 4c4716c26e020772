cdef class KeyedChance:
    cdef bytes _secret
    cdef object _set
    cdef long _draws

    cdef bytes _draw(self, size)


cdef bytes _stream(secret, purpose, set_id, index, size)
