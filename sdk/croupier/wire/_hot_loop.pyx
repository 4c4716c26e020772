# cython: cdivision=True, infer_types=True
"""hot_loop.py, compiled. That file says what each part does."""

from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from croupier.games._schweller_cards cimport SchwellerCards

from croupier.view import Move

cdef object new_tuple = tuple.__new__

cdef extern from *:
    void prefetch "__builtin_prefetch" (const void *address)


cdef class Place:
    cdef public object view, bot, table, params

    def __init__(self, table, view, params):
        self.table, self.view, self.params = table, view, params


def show_events(list places, list events, list numbers, tuple actions):
    cdef Place place
    cdef Py_ssize_t at
    if not len(places) == len(events) == len(numbers):
        raise ValueError("a turn must have its table, its events and its legal actions")
    for at, place in enumerate(places):
        fetch_ahead(places, at)
        view = place.view
        view.unread += events[at]
        view.legal = chosen(actions, numbers[at])
        yield place


def show_observations(list places, list observations, list numbers, list named):
    cdef Place place
    cdef Py_ssize_t at
    cdef dict actions
    if not len(places) == len(observations) == len(numbers):
        raise ValueError("a turn must have its table, its observation and its legal actions")
    for at, place in enumerate(places):
        fetch_ahead(places, at)
        view = place.view
        view.observation = observations[at]
        actions = named[view.seat]
        view.legal = tuple([actions[number] for number in numbers[at]]) or None
        yield place


def add_to_history(view, choice):
    for action in view.legal or ():
        if action is choice:
            view._history.append(new_tuple(Move, (view.seat, action)))
            return True
    return False


cdef tuple chosen(tuple actions, numbers):
    if type(numbers) is not bytes:
        return tuple([actions[number] for number in numbers])
    cdef tuple found = PyTuple_New(len(<bytes>numbers))
    for at in range(len(found)):
        action = actions[<unsigned char>(<bytes>numbers)[at]]
        Py_INCREF(action)
        PyTuple_SET_ITEM(found, at, action)
    return found


cdef int fetch_ahead(list places, Py_ssize_t at) except -1:
    """Thousands of views outgrow the CPU's cache. Each step reads what the one before fetched."""
    cdef Place place
    cdef SchwellerCards cards
    if at + 3 >= len(places):
        return 0
    prefetch(<PyObject *>places[at + 3])
    place = places[at + 2]
    prefetch(<PyObject *>place.bot)
    for offset in range(0, 320, 64):
        prefetch(<char *><PyObject *>place.view + offset)
    place = places[at + 1]
    if isinstance(place.view, SchwellerCards):
        cards = <SchwellerCards>place.view
        prefetch(<char *><PyObject *>cards.rng - 32)
        prefetch(<char *><PyObject *>cards.rng + 16)
        prefetch(<PyObject *>cards.totals)
        prefetch(&cards.log[cards.logged])
    return 0
