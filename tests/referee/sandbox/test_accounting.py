import sys
import threading
import time

import pytest

from referee.sandbox.accounting import mean_wait, own_waits
from referee.sandbox.sandbox import Sandbox
from tests.referee.sandbox.bots import await_ready, eventually, python


def test_threads_that_spin_out_of_turn_are_all_charged(sandbox, folder, start):
    code = """
        threads = [threading.Thread(target=spin, args=(0.05,)) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        print(time.process_time()); ready()
    """
    process = start(sandbox, python(folder, code))
    await_ready(process)
    own_account = float(process.tail().split()[0])
    assert own_account - 0.03 < process.usage().cpu < own_account + 0.15


def test_children_that_have_ended_are_charged(isolated, folder, start):
    code = """
        for _ in range(4):
            if os.fork() == 0: spin(0.05); os._exit(0)
            os.wait()
        ready()
    """
    process = start(isolated, python(folder, code))
    await_ready(process)
    assert process.usage().cpu > 0.18


def test_ignoring_sigchld_does_not_shed_what_was_seen(sandbox, folder, start):
    code = """
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if os.fork() == 0:
            spin(0.2); print("spun")
            while not os.path.exists("../held/go"): time.sleep(0.01)
            os._exit(0)
        try: os.wait()
        except ChildProcessError: ready()
    """
    process = start(sandbox, python(folder, code))
    eventually(process.tail)
    process.usage()
    (folder.parent / "held/go").touch()
    await_ready(process)
    assert process.usage().cpu > 0.18


def test_times_never_fall_as_threads_and_the_bot_end(isolated, folder, start):
    code = """
        for _ in range(5):
            threads = [threading.Thread(target=spin, args=(0.01,)) for _ in range(4)]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
    """
    process = start(isolated, python(folder, code))
    readings = []
    eventually(lambda: readings.append(process.usage()) or process.ending())
    readings.append(process.usage())
    for times in ([each.cpu for each in readings], [each.waited for each in readings]):
        assert times == sorted(times)
        assert times[-1] > 0
    assert readings[-1].memory == 0


def test_waits_for_a_cpu_are_counted(folder, start):
    # Four that share one CPU each wait while the others run.
    code = """
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        os.fork(); os.fork(); spin(0.1); ready()
    """
    process = start(Sandbox(), python(folder, code))
    eventually(lambda: process.tail().count(b"ready") == 4)
    assert process.usage().waited > 0.3


def test_our_own_mean_wait_comes_from_the_threads_that_are_alive():
    before = {"ended": (9 * 10**9, 1), "old": (10**9, 10)}
    assert mean_wait(before, {"old": (2 * 10**9, 13), "new": (10**9, 1)}) == 0.5
    assert mean_wait({}, {}) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports waits")
def test_our_own_waits_are_counted_for_each_thread():
    me, before = str(threading.get_native_id()), own_waits()
    time.sleep(0.001)
    assert own_waits()[me][1] > before[me][1]
