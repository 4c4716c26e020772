from referee.table.pace import FIRST_TABLES, Pace, Window


def sizes(seconds_a_turn, time_left, messages):
    pace, sent = Pace(), []
    for _ in range(messages):
        sent.append(pace.turns(time_left))
        pace.note(sent[-1], sent[-1] * seconds_a_turn)
    return sent


def test_messages_start_from_one_turn_and_at_most_double():
    assert sizes(1e-6, time_left=2, messages=6) == [1, 2, 4, 8, 16, 32]


def test_a_message_takes_a_quarter_of_the_time_left_at_most():
    assert max(sizes(1 / 64, time_left=2, messages=20)) == 32
    assert max(sizes(1 / 64, time_left=0.5, messages=20)) == 8
    assert max(sizes(3, time_left=2, messages=20)) == 1


def settled(window, seconds_a_turn, finishes):
    for _ in range(finishes):
        window.note_finish()
    for _ in range(40):
        window.note_sweep(window.tables, processes=4, seconds=window.tables * seconds_a_turn)
    return window.tables


def test_few_tables_are_open_until_matches_have_finished_cleanly():
    assert settled(Window(1000, 0.125), 1e-6, finishes=0) == FIRST_TABLES
    assert settled(Window(1000, 0.125), 1e-6, finishes=1000) == 1000


def test_slow_bots_get_few_tables():
    assert settled(Window(1000, 0.125), 1 / 16, finishes=1000) == 8
    assert settled(Window(1000, 0.125), 5, finishes=1000) == 1


def test_a_death_halves_the_tables():
    window = Window(1000, 0.125)
    settled(window, 1e-6, finishes=1000)
    window.note_death()
    assert window.tables == 500


def test_tables_open_more_slowly_once_a_process_has_died():
    trusting, wary = Window(1000, 0.125), Window(1000, 0.125)
    wary.note_death()
    assert settled(trusting, 1e-6, finishes=10) == FIRST_TABLES + 310
    assert settled(wary, 1e-6, finishes=10) == FIRST_TABLES + 70
