# cython: cdivision=True, infer_types=True
"""schweller_cards.py, compiled. It follows each event as soon as that is added to `unread`."""

from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from croupier.games._card_sets cimport CARD, DEAL, MOST_SEATS, SCORE, TAKE, CardSet, only, spell

from croupier.cards import PACK as _PACK
from croupier.view import View

cdef tuple PACK = _PACK
cdef tuple NUMBERS = tuple(range(256))


cdef class SchwellerCards:
    def __init__(self, seat, seats, options, seed=0, deadline=None):
        if not 0 < seats <= MOST_SEATS:
            raise ValueError(f"Schweller seats at most {MOST_SEATS}, got {seats}")
        View.__init__(self, seat, seats, options, seed, deadline)
        self.count, self.totals, self.earlier = seats, (0,) * seats, b""

    @property
    def unread(self):
        return b""

    @unread.setter
    def unread(self, events):
        cdef unsigned long numbers[2]
        cdef unsigned long number = 0
        cdef int shift = 0, count = 0
        cdef unsigned char byte
        for byte in bytes(events) if type(events) is not bytes else <bytes>events:
            number |= <unsigned long>(byte & 0x7F) << (shift & 63)
            shift += 7
            if byte & 0x80:
                continue
            numbers[count] = number
            count, shift = count ^ 1, 0
            if count:
                pass
            elif numbers[0] < DEAL:
                self.see_move(numbers[0], number)
            elif numbers[0] == CARD:
                self.held |= only(PACK[number])
            elif numbers[0] == SCORE:
                self.see_score(-<long>(number // 2) - 1 if number & 1 else <long>(number // 2))
            elif numbers[0] == DEAL:
                self.see_deal(number)
            number = 0

    @property
    def hand(self):
        """This seat's cards, by suit and then by rank."""
        return cards_of(self.held)

    @property
    def hand_sizes(self):
        """How many cards each seat holds."""
        return looked_up(self.sizes, self.count, NUMBERS)

    @property
    def scores(self):
        """Each seat's score from the finished deals. Higher is better."""
        return self.totals

    @property
    def dealer(self):
        return self.dealt_by

    @property
    def deal(self):
        """This deal's number, from 0."""
        return self.deals_begun - 1

    @property
    def history(self):
        """Every seat's moves in this deal, forced ones included."""
        cdef list history = self._history, moves = self._moves
        cdef bytes events = self.move_events()
        for at in range(self.listed, len(events), 2):
            history.append(moves[events[at]][events[at + 1]])
        self.listed = len(events)
        return tuple(history)

    @property
    def trick(self):
        """The cards on the table, the leader's first. Empty when this seat is to lead."""
        return looked_up(self.on_table, self.played, PACK)

    @property
    def discarded(self):
        """The cards of completed tricks, which have left the deal."""
        return frozenset(cards_of(self.gone))

    @property
    def picked_up(self):
        """For each seat, the cards that it was seen to pick up and still holds."""
        return tuple([frozenset(cards_of(self.taken[seat])) for seat in range(self.count)])

    def _set_hands(self, hand, sizes, scores):
        self.held, self.totals, self.deals_begun = set_of(hand), tuple(scores), 1
        for seat in range(self.count):
            self.sizes[seat] = sizes[seat]

    def _set_table(self, trick, discarded, picked_up):
        self.played, self.gone = min(len(trick), self.count), set_of(discarded)
        for at in range(self.played):
            self.on_table[at] = PACK[trick[at]]
        for seat in range(self.count):
            self.taken[seat] = set_of(picked_up[seat])

    cdef bytes move_events(self):
        return self.earlier + (<char *>self.log)[:2 * self.logged]

    cdef int see_move(self, unsigned seat, unsigned long action) except -1:
        if seat >= <unsigned>self.count or action > TAKE:
            raise ValueError(f"there is no move {action} by seat {seat}")
        if self.logged == LOG_LENGTH:
            self.earlier, self.logged = self.move_events(), 0
        cdef unsigned char *event = <unsigned char *>&self.log[self.logged]
        event[0], event[1] = seat, action
        self.logged += 1
        if action != TAKE:
            self.sizes[seat] -= 1
            self.held &= ~only(action)
            self.taken[seat] &= ~only(action)
            self.on_table[self.played] = action
            self.played += 1
            if self.played < self.count:
                return 0
        cdef CardSet trick = 0
        for card in self.on_table[:self.played]:
            trick |= only(card)
        if action != TAKE:
            self.gone |= trick
        else:
            self.sizes[seat] += self.played
            self.taken[seat] |= trick
            if seat == self.seat:
                self.held |= trick
        self.played = 0
        return 0

    cdef int see_deal(self, int dealer) except -1:
        self.deals_begun += 1
        self.dealt_by = dealer
        self.scored = self.listed = self.logged = self.played = self.held = self.gone = 0
        self.earlier, self._history = b"", []
        for seat in range(self.count):
            self.sizes[seat], self.taken[seat] = 52 // self.count, 0
        return 0

    cdef int see_score(self, long score) except -1:
        totals = list(self.totals)
        totals[self.scored] += score
        self.totals, self.scored = tuple(totals), self.scored + 1
        return 0


cdef CardSet set_of(cards) except? 0:
    cdef CardSet found = 0
    for card in cards:
        found |= only(PACK[card])
    return found


cdef tuple cards_of(CardSet cards):
    cdef unsigned short numbers[64]
    return looked_up(numbers, spell(cards, numbers), PACK)


cdef tuple looked_up(const unsigned short *numbers, int count, tuple items):
    cdef tuple found = PyTuple_New(count)
    for at in range(count):
        item = items[numbers[at]]
        Py_INCREF(item)
        PyTuple_SET_ITEM(found, at, item)
    return found
