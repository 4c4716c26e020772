import gc
import os
import shutil
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from hypothesis import settings

from referee.sandbox import consent

# As in `croupier` itself. NumPy's spare threads would spin, and take a core from the other tests.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Each of hundreds of commands would compile Croupier afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(20_000)

LONGEST = {"cluster", "pages", "test_serve.py", "test_guides.py", "worker"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a fixture go to one worker. The longest go first, so all end together."""
    items.sort(key=lambda item: LONGEST.isdisjoint(item.path.parts))
    for item in items:
        group = item.nodeid.partition("::")[0]
        if "pages" in item.path.parts:  # Two workers keep a browser, or one would end long after.
            group = f"pages-{item.path.name < 'test_p'}"
        item.add_marker(pytest.mark.xdist_group(group))
    gc.freeze()


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        for program in mark.args:
            if shutil.which(program) is None:
                pytest.skip(f"{program} is not installed")


@contextmanager
def ending_processes_on_failure():
    """A league that a failed test left running would fail the later ones."""
    began = time.monotonic()
    try:
        yield
    except BaseException:
        # Processes' times have an origin of their own, which a new one shows.
        with psutil.Popen(["/bin/sh", "-c", ":"]) as now:
            since = now.create_time() - (time.monotonic() - began) - 0.01
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                # The fork server is shared by all tests.
                if child.create_time() >= since and "multiprocessing" not in str(child.cmdline()):
                    for process in [child, *child.children(recursive=True)]:
                        with suppress(psutil.Error):
                            process.kill()
        raise


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup():
    with ending_processes_on_failure():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    with ending_processes_on_failure():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CROUPIER_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped here: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the builds of test bots out of the user's own cache. pytest's workers share one."""
    ours = tmp_path_factory.getbasetemp()
    shared = ours.parent if "PYTEST_XDIST_WORKER" in os.environ else ours
    os.environ["XDG_CACHE_HOME"] = str(shared / "cache")


@pytest.fixture(scope="session", autouse=True)
def trusted_test_bots(tmp_path_factory):
    """They ship with Croupier, so they run even where there is no sandbox."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    consent.remember(True)


@pytest.fixture(scope="session", autouse=True)
def plain_pytest_in_children():
    """A starter's tests must pass with no plug-ins, as its author runs them."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
