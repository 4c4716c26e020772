"""A set of cards as the bits of a number, for the compiled modules."""

from libc.stdint cimport uint64_t

ctypedef uint64_t CardSet
ctypedef fused Number:
    unsigned char
    unsigned short

cdef enum:
    MOST_SEATS = 13
    TAKE = 52
    # The kinds of event, as in dealt.py.
    DEAL = 64
    CARD = 65
    SCORE = 66

cdef extern from *:
    int lowest "__builtin_ctzll" (CardSet cards)
    int size "__builtin_popcountll" (CardSet cards)


cdef inline CardSet only(int card) noexcept:
    return (<CardSet>1) << card


cdef inline int spell(CardSet cards, Number *numbers) noexcept:
    """Writes the cards in order, and gives how many there are."""
    cdef int count = 0
    while cards:
        numbers[count] = lowest(cards)
        cards &= cards - 1
        count += 1
    return count
