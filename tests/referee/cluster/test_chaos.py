import pytest

from tests.rigs.chaos import chaos


@pytest.mark.needs("ip", "unshare", "nsenter")
@pytest.mark.timeout(900)
def test_kills_and_repeated_results_leave_no_trace_in_the_records(namespaces, tmp_path):
    outcome = chaos(tmp_path, kills=3, seed=1)

    assert outcome.kills == {"worker": 1, "node": 1, "coordinator": 1}
    assert outcome.repeated > 0
    assert outcome.retried > 0
    assert outcome.ids == list(range(1, outcome.matches + 1))
    assert outcome.faults == 0
    assert outcome.export == outcome.undisturbed_export
