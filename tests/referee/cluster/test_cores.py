import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has affinities")


def cores_after(place, workers):
    code = (
        "import os; from referee.cluster.cores import keep_to_core;"
        f"keep_to_core({place}, {workers}); print(*sorted(os.sched_getaffinity(0)))"
    )
    return list(map(int, subprocess.check_output([sys.executable, "-c", code]).split()))


def test_a_worker_keeps_to_a_core_only_where_every_core_has_one():
    cores = sorted(os.sched_getaffinity(0))
    assert cores_after(len(cores) - 1, len(cores)) == cores[-1:]
    assert cores_after(0, len(cores) + 1) == cores
