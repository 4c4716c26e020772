"""Layouts that one machine cannot have all of, as folders of plain files."""

import time

import pytest

from referee.sandbox.cgroups import Cgroup, Home, find_homes, remove_stale
from referee.sandbox.launch import SandboxError

USER = "user.slice/user-1000.slice/user@1000.service"


def fill(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_", ".", 1)).write_text(text)
    return folder


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Puts us in a cgroup. `systemctl` says yes when it is called with the `delegated` words."""

    def machine(path, delegated=None):
        top = tmp_path / "cgroup"
        own = fill(top / path, cgroup_procs="41\n", cgroup_subtree_control="", memory_max="max")
        fill(own.parent, cgroup_procs="", cgroup_subtree_control="memory pids\n")
        mount = f"35 24 0:30 / {top} rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
        fill(tmp_path / "proc", cgroup=f"0::/{path}\n", mountinfo=mount)
        answer = f'[ "$*" = "show --property=Delegate {delegated}" ] && say=yes'
        fill(tmp_path, systemctl=f"#!/bin/sh\n{answer}; echo Delegate=${{say:-no}}")
        (tmp_path / "systemctl").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        return own

    return machine


@pytest.fixture
def unified(machine):
    """A service with Delegate=yes and DelegateSubgroup=main."""
    return machine("system.slice/league.service/main", "-- league.service").parent


def test_in_version_2_bots_go_beside_us(unified, tmp_path):
    expected = dict.fromkeys(["cpuacct", "memory", "pids"], Home(unified, 2))
    assert find_homes(tmp_path / "proc") == expected


def test_bots_never_leave_a_ceiling_that_was_put_on_us(unified, tmp_path):
    own = fill(unified / "main", memory_max="4294967296\n")
    assert find_homes(tmp_path / "proc") == {"cpuacct": Home(own, 2)}


@pytest.mark.parametrize(
    "path", [f"{USER}/app.slice/terminal.scope", "system.slice/ssh.service", "user.slice/a.scope"]
)
def test_nothing_is_written_where_systemd_has_not_delegated(machine, tmp_path, path):
    machine(path, "-- user@1000.service")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert find_homes(tmp_path / "proc") == {}
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_a_delegated_user_service_is_moved_into_a_child_to_free_its_controllers(machine, tmp_path):
    unit = machine(f"{USER}/app.slice/league.service", "--user -- league.service")
    # The kernel would make these, and would answer "+memory" by listing "memory".
    fill(unit / "main", cgroup_procs="", cgroup_subtree_control="")
    fill(unit, cgroup_subtree_control="memory\n")
    assert find_homes(tmp_path / "proc")["memory"] == Home(unit, 2)
    assert (unit / "main/cgroup.procs").read_text() == "41"
    assert (unit / "cgroup.subtree_control").read_text().split()[1:] == ["+memory", "+pids", "+cpu"]


def test_without_systemd_a_cgroup_that_can_be_written_is_used(machine, tmp_path):
    own = machine("jobs/league")
    assert find_homes(tmp_path / "proc")["memory"] == Home(own.parent, 2)


def test_in_version_1_a_containers_part_of_a_shared_hierarchy_is_found(tmp_path):
    top = fill(tmp_path / "cpu,cpuacct")
    mount = f"35 24 0:30 /docker/abc {top} rw - cgroup cgroup rw,cpu,cpuacct\n"
    proc = fill(tmp_path / "proc", cgroup="3:cpu,cpuacct:/docker/abc\n", mountinfo=mount)
    assert find_homes(proc) == {"cpu": Home(top, 1), "cpuacct": Home(top, 1)}


def test_version_2_is_limited_and_read_and_the_hosts_shortage_is_not_a_fault(unified, tmp_path):
    cgroup = Cgroup(find_homes(tmp_path / "proc"), "key")
    cgroup.make(memory=4096, processes=7)
    (folder,) = cgroup.folders
    assert [(folder / name).read_text() for name in ("memory.max", "pids.max")] == ["4096", "7"]
    fill(folder, cpu_stat="usage_usec 1500000\n", memory_stat="anon 10\nfile 900\nshmem 5\n")
    assert (cgroup.cpu(), cgroup.memory()) == (1.5, 15)
    fill(folder, memory_events="max 9\noom 0\noom_kill 0\n")
    assert not cgroup.ran_out()
    fill(folder, memory_events="max 9\noom 1\noom_kill 1\n")
    assert cgroup.ran_out()
    fill(folder, memory_events="max 0\noom 0\noom_kill 1\n")
    with pytest.raises(SandboxError, match="machine ran out of memory"):
        cgroup.ran_out()


def test_only_old_cgroups_of_ours_are_swept(tmp_path):
    kept = {f"croupier-{int(time.time())}-new", "croupier-league-x.service", "other"}
    for name in {*kept, "croupier-1000-old"}:
        (tmp_path / name).mkdir()
    remove_stale({"pids": Home(tmp_path, 1)})
    assert {path.name for path in tmp_path.iterdir()} == kept
