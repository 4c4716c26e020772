cdef class MatchLog:
    cdef public list moves, notes, refusals
    cdef object _chance, _noted
