# cython: cdivision=True, infer_types=True
"""The compiled `SchwellerMembers`; see card_members.py."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdio cimport sprintf
from libc.string cimport memcpy, strlen

from croupier.games._card_sets cimport TAKE, spell
from croupier.games._schweller_cards cimport SchwellerCards

cdef enum:
    LONGEST_ITEM = 24  # Of a move, a card or a number, with its comma.
    MOST_ITEMS = 128  # Besides the moves and the legal actions. A key counts as an item.


cdef class SchwellerMembers:
    def write(self, SchwellerCards view not None):
        cdef bytes moves = view.move_events()
        cdef tuple legal = view.legal
        cdef size_t room = LONGEST_ITEM * (len(moves) // 2 + len(legal) + MOST_ITEMS)
        cdef char *start = <char *>PyMem_Malloc(room)
        if not start:
            raise MemoryError
        try:
            return start[:put_members(start, view, legal, moves) - start]
        finally:
            PyMem_Free(start)


# Each of these writes at `out`, and gives the place after what it wrote. An item ends in a comma.

cdef char *put_members(char *out, SchwellerCards view, tuple legal, bytes moves) except NULL:
    cdef unsigned short hand[64]
    out = put_number(put(out, b'"seat":'), view.seat)
    out = put_number(put(out, b'"seats":'), view.count)
    out = put(out, b'"legal":[')
    for action in legal:
        out = put_action(out, action)
    out = put(end_list(out), b'"history":[')
    for at in range(0, len(moves), 2):
        out = end_list(put_action(put_number(put(out, b"["), moves[at]), moves[at + 1]))
    out = put_number(put(end_list(out), b'"deal":'), view.deals_begun - 1)
    out = put_number(put(out, b'"dealer":'), view.dealt_by)
    out = put(out, b'"scores":[')
    for seat in range(view.count):
        out = put_number(out, view.totals[seat])
    out = put(end_list(out), b'"hand_sizes":[')
    for size in view.sizes[:view.count]:
        out = put_number(out, size)
    out = put(end_list(out), b'"hand":[')
    for card in hand[:spell(view.held, hand)]:
        out = put_action(out, card)
    out = put(end_list(out), b'"trick":[')
    for card in view.on_table[:view.played]:
        out = put_action(out, card)
    return end_list(out) - 1


cdef inline char *put(char *out, const char *text) noexcept:
    return <char *>memcpy(out, text, strlen(text)) + strlen(text)


cdef inline char *put_number(char *out, long number) noexcept:
    if not -100 < number < 100:
        return out + sprintf(out, b"%ld,", number)
    if number < 0:
        out, number = put(out, b"-"), -number
    if number >= 10:
        out[0] = c"0" + number // 10
        out += 1
    out[0] = c"0" + number % 10
    return put(out + 1, b",")


cdef inline char *put_action(char *out, unsigned action) noexcept:
    cdef const char *ranks = b"23456789TJQKA"
    cdef const char *suits = b"CDHS"
    if action >= TAKE:
        return put(out, b'"take",')
    out[0], out[1], out[2] = c'"', ranks[action % 13], suits[action // 13]
    return put(out + 3, b'",')


cdef inline char *end_list(char *out) noexcept:
    return put(out - (out[-1] == c","), b"],")
