"""Hosted leagues for tests, always behind a real server on loopback."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from referee.app.hosting import hosted, read_hosted_league
from referee.app.organiser_files import ADDRESS_FILE, TOKEN_FILE, announced
from referee.contest.bots import settle
from referee.coordinator.coordinator import Coordinator
from referee.experiments.verdict import CheckResult
from referee.league.open_league import open_league
from referee.metrics.metrics import Metrics
from referee.server.app import create_app
from referee.server.listening import listen, serving
from referee.store.store import Store
from tests.harness import WorkersWithoutRay, croupier, worker_config

PASSED = CheckResult(ok=True, summary="It works.")


def until(condition, seconds=150):
    """The condition's first true value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "it never came to that"
        time.sleep(min(0.05 + waited / 5, 0.5))
    return value


def source(mark="", act="return view.legal[0]"):
    """A Python bot. Each mark makes another version. It asks to share, and so needs no trial."""
    return (
        f"# {mark}\nimport os, time\nfrom croupier import Bot, run\nclass Mine(Bot):\n"
        f"    def act(self, view):\n        {act}\n    max_tables = 64\nrun(Mine)\n"
    ).encode()


class Caller:
    def __init__(self, url, token=None):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(
            base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False, verify=False
        )

    def __call__(self, method, path, status=None, **how):
        """The answer's JSON, or for the refusal that `status` expects, its words."""
        answer = self.http.request(method, path, **how)
        assert answer.status_code == status if status else answer.is_success, answer.text
        if answer.is_error:
            return answer.json()["error"]
        return answer.json() if answer.content else None

    def get(self, path, status=None, **params):
        return self("GET", path, status, params=params)

    def send(self, name, content=None, status=None, filename="bot.py"):
        params = {"filename": filename} | ({"name": name} if name else {})
        content = source(name) if content is None else content
        return self("POST", "/submissions", status, params=params, content=content)

    def verdict(self, sent):
        return until(lambda: (now := self.get(f"/submissions/{sent['id']}"))["done"] and now)

    def run(self, *args, **how):
        """A command, as this caller would run it."""
        given = {"CROUPIER_LEAGUE": self.url, "CROUPIER_LEAGUE_TOKEN": self.token or ""}
        return croupier(*args, env=os.environ | given, **how)


def as_browser(url, token=None):
    """Sends what a browser on the site's own pages would, signed in with the token if given."""
    headers = {"Accept": "text/html", "Origin": url}
    http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)
    assert not token or http.post("/sign-in", data={"token": token}).status_code == 303
    return http


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.url = (folder / ADDRESS_FILE).read_text().strip()
        self.anybody = Caller(self.url)
        self.organiser = Caller(self.url, (folder / TOKEN_FILE).read_text().strip())
        self.site = self.config = None

    def entrant(self, name):
        invited = {"entrants": [{"name": name}], "renew": True}
        return Caller(self.url, self.organiser("POST", "/entrants", json=invited)[0]["token"])

    def admin(self, *args, **how):
        return croupier("admin", *args, "--data", self.folder, **how)

    def standings(self, **params):
        return {row["bot"]: row for row in self.anybody.get("/standings", **params)["standings"]}

    def played(self, version):
        return self.standings(retired=True).get(version, {"matches": 0})["matches"]

    def statuses(self, bot):
        return [version["status"] for version in self.anybody.get(f"/bots/{bot}")["versions"]]

    def judge(self, sent, verdict=PASSED):
        """Stands in for the check, where the host makes none."""
        with Store.open(self.folder) as store:
            settle(store, store.submissions.get(sent["id"]), verdict)
        self.site.standings_cache.forget()
        return self.organiser.get(f"/submissions/{sent['id']}")

    @contextmanager
    def playing(self):
        """Runs the league, without Ray, while the block does."""
        stop, failures = threading.Event(), []

        def play():
            with Store.open(self.folder) as store:
                pool = _PatientCrew(self.config, store.code_store)
                try:
                    Coordinator(store, pool, self.site.metrics).run(stop.is_set, keep_running=True)
                except Exception as error:
                    failures.append(error)
                finally:
                    pool.close()

        thread = threading.Thread(target=play)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            if failures:
                raise failures[0]


class _PatientCrew(WorkersWithoutRay):
    def wait(self, seconds):
        events = super().wait(seconds)
        time.sleep(0.04 if events else seconds)
        return events


@contextmanager
def hosting(folder, league="game: commit", checks=False, backups=None):
    """A league in this process. Without `checks`, submissions wait for `Host.judge`."""
    folder.mkdir(exist_ok=True)
    (folder / "league.yaml").write_text(league)
    read = read_hosted_league(folder / "league.yaml", trusted=True)
    with ExitStack() as stack:
        store = stack.enter_context(open_league(read, folder / "data"))
        config = worker_config(store, read)
        examining = stack.enter_context(ExitStack())
        site = examining.enter_context(hosted(store, Metrics(), config.hidden, backups=backups))
        if not checks:
            examining.close()
        url = stack.enter_context(serving(create_app(site), listen("127.0.0.1", 0)))
        stack.enter_context(announced(store.folder, url))
        host = Host(store.folder)
        host.site, host.config = site, config
        yield host


@contextmanager
def served(league: Path | None, *flags, folder=None):
    """`croupier serve`, on Ray. Gives the process and the host."""
    folder = folder or league.with_name("data")
    log, named = folder.with_name("serve.log"), [league] if league else []
    command = [sys.executable, "-m", "referee.cli", "serve", *named, "--data", folder, *flags]
    with log.open("w") as written:
        process = subprocess.Popen([*command, "--port", "0", "--workers", "1"], stderr=written)
    try:
        until(lambda: "Issue a token" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield process, Host(folder)
    finally:
        process.terminate()
        process.wait(120)
