cimport cython


cdef class SeatFields:
    cdef public object choice, dealt, legal, shown, names, table, queue
    cdef public SeatFields left
    cdef public long index, number
    cdef public bint forfeited, is_alone


@cython.locals(seat=SeatFields)
cpdef without_choice(seats)

@cython.locals(seat=SeatFields)
cpdef without_number(seats)

@cython.locals(seat=SeatFields)
cpdef table_numbers(seats)

@cython.locals(size=Py_ssize_t)
cpdef observed_sizes(turns)

@cython.locals(at=Py_ssize_t, place=Py_ssize_t, seat=SeatFields, names=dict)
cpdef learn_names(list known, seats, turns)

@cython.locals(at=Py_ssize_t, seat=SeatFields)
cpdef take_choices(seats, actions)

@cython.locals(seat=SeatFields)
cpdef play_choices(seats)

@cython.locals(index=long)
cdef _play_cards(SeatFields seat, state, action)

@cython.locals(following=SeatFields)
cdef _play_alone(SeatFields seat, action)

@cython.locals(index=long)
cdef SeatFields _usual_turn(SeatFields seat, state, game)

cdef _compact(legal)
