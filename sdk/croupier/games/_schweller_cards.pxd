from croupier.games._card_sets cimport MOST_SEATS, CardSet

cdef enum:
    LOG_LENGTH = 128


cdef class SchwellerCards:
    cdef public object legal, rng, seat, seats
    cdef int count
    """The seats again, where a bot cannot change it and so reach outside the arrays."""
    cdef int played, logged
    cdef CardSet held, gone
    cdef tuple totals
    # Not bytes, which would be pickled only as far as their first 0.
    cdef unsigned short sizes[MOST_SEATS]
    cdef unsigned short on_table[MOST_SEATS]
    cdef CardSet taken[MOST_SEATS]
    cdef int deals_begun, dealt_by, scored, listed
    cdef bytes earlier
    cdef unsigned short log[LOG_LENGTH]
    """The deal's latest moves, each in the two bytes of its event. The rest are in `earlier`."""

    cdef bytes move_events(self)
    cdef int see_move(self, unsigned seat, unsigned long action) except -1
    cdef int see_deal(self, int dealer) except -1
    cdef int see_score(self, long score) except -1
