"""What can be checked of deploy/ without a container engine."""

import os
import re
import shlex
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from referee.cluster import quiet
from referee.league.file import read_league
from tests.harness import croupier

DEPLOY = Path(__file__).parents[2] / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def output_of(*command, **how):
    done = subprocess.run(command, cwd=DEPLOY, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_flags(words):
    """`words` follow `croupier`."""
    known = croupier(words[0], "--help").stdout.split()
    assert [word for word in words if re.match("--.", word) and word not in known] == []


@pytest.mark.needs("promtool")
def test_prometheus_accepts_its_settings_and_the_alerts_fire_when_they_should():
    assert "4 rules" in output_of("promtool", "check", "config", "prometheus/prometheus.yml")
    assert "SUCCESS" in output_of("promtool", "test", "rules", "prometheus/alerts.test.yml")


@pytest.mark.needs("docker-compose")
def test_the_compose_file_is_valid_and_names_only_files_and_flags_that_exist():
    config = output_of("docker-compose", "config", env=os.environ | {"RAY_AUTH_TOKEN": "token"})
    services = yaml.safe_load(config)["services"]

    assert services.keys() == {"coordinator", "worker", "prometheus", "grafana"}
    paths = re.findall(re.escape(str(DEPLOY)) + r"[^:\s]*", config)
    assert len(paths) == 4 and all(Path(path).exists() for path in paths)
    written = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    for command in [
        *written["coordinator"]["command"].split(" -- croupier "),
        written["worker"]["command"],
    ]:
        check_flags(shlex.split(command))


@pytest.mark.needs("kubectl", "unshare")
def test_the_manifests_build_and_refer_to_each_other():
    # With no network, since some builds of kubectl first ask a cluster for its version.
    manifests = output_of("unshare", "-rn", "kubectl", "kustomize", "kubernetes")
    built = {item["kind"]: item for item in yaml.safe_load_all(manifests)}
    cluster = built["RayCluster"]["spec"]
    head = cluster["headGroupSpec"]["template"]["spec"]
    league, data = head["volumes"]

    assert league["configMap"]["name"] == built["ConfigMap"]["metadata"]["name"]
    assert (
        data["persistentVolumeClaim"]["claimName"]
        == built["PersistentVolumeClaim"]["metadata"]["name"]
    )
    assert cluster["rayVersion"].split(".")[:2] == version("ray").split(".")[:2]
    script = head["containers"][0]["args"][0]
    output_of("bash", "-n", input=script)
    check_flags(script.partition("croupier ")[2].split())


def test_the_example_league_is_valid():
    assert read_league(DEPLOY / "kubernetes" / "league.yaml").settings.sandbox == "required"


def test_the_image_keeps_ray_quiet_and_is_not_root():
    assert [
        name for name, value in quiet.ALWAYS.items() if f"{name}={value}" not in DOCKERFILE
    ] == []
    assert "> /home/croupier/ray_bootstrap_config.yaml" in DOCKERFILE
    assert re.findall(r"^USER (\S+)", DOCKERFILE, re.MULTILINE) == ["1000:1000"]
