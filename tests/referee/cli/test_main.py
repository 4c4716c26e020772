import json
import subprocess
import sys

import pytest

from referee.bundled import bundled
from referee.league.file import read_league
from tests.harness import croupier


def loaded_by(code):
    """The packages whose files `code` loads. Compiled modules also list some that have no file."""
    code += "; import sys; print(*(n for n, m in sys.modules.items() if hasattr(m, '__file__')))"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    return {name.partition(".")[0] for name in modules}


def test_help_loads_nothing_heavy():
    loaded = loaded_by("import referee.cli.main")
    assert "typer" in loaded
    assert not loaded & {"fastapi", "grpc", "numpy", "pydantic", "ray"}


def test_a_bot_loads_nothing_beyond_protobuf():
    loaded = loaded_by("import croupier") - loaded_by("pass")
    assert loaded - sys.stdlib_module_names == {"croupier", "google"}


def test_a_bot_loads_protobufs_python_implementation_only_if_that_is_in_use():
    code = "import sys; from croupier.v1.referee_pb2 import Hello; Hello(token='x').ByteSize()\n"
    code += "sys.exit('google.protobuf.internal.python_message' in sys.modules)"
    for implementation, is_loaded in ("upb", False), ("python", True):
        env = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": implementation}
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True)
        assert (done.returncode, done.stderr) == (is_loaded, b"")


def test_a_mistake_in_a_league_file_gets_its_line_and_no_traceback(tmp_path):
    (tmp_path / "league.yaml").write_text("game: commit\nbots: [sample:random]\nmatchs: 10\n")
    error = croupier("run", "league.yaml", cwd=tmp_path, status=2).stderr
    assert error.startswith("league.yaml line 3:")
    assert "'matches'" in error
    assert "Traceback" not in error
    assert not (tmp_path / "croupier-data").exists()


@pytest.mark.parametrize("path", sorted(bundled("configs").glob("*.yaml")), ids=lambda p: p.name)
def test_a_bundled_league_file_is_right(path):
    assert read_league(path).settings.name == path.stem


def test_compare_answers_in_json_and_in_its_exit_status(tmp_path):
    bots = ("sample:random", "sample:keeper")
    done = croupier(
        "compare",
        *bots,
        "--game=commit",
        "--seed=1",
        "--workers=1",
        "--json",
        status=3,
        cwd=tmp_path,
    )
    report = json.loads(done.stdout)
    assert report["verdict"] == "not better"
    assert report["data"] == "croupier-data/comparisons/random-vs-keeper-1"
    shown = croupier("replay", report["lost"][0][0], "--data", report["data"], cwd=tmp_path)
    assert f"Match {report['lost'][0][0]} of commit" in shown.stdout
    assert "LLR" in done.stderr
