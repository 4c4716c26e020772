"""A teacher runs a class's contest from a browser, from a wrong list to the grade sheet."""

import io
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import openpyxl
import pytest

from referee.app.backups import BackupPlan
from referee.server.listening import listen
from referee.store.store import Store
from tests.referee.contest import class_lists
from tests.referee.server.hosts import Caller, hosting, served, source, until
from tests.referee.server.pages.tabs import ChromiumTab

MANUAL = Path(__file__).parents[4] / "docs" / "reference" / "hosting.md"
LEAGUE = "name: cup\ngame: commit\nbots: [sample:random]"
ROSTER = "Name;Number\nAnn;007\nБорис;2\nCy;3\n"


def rows_of(workbook):
    titles, *rows = openpyxl.load_workbook(io.BytesIO(workbook)).active.values
    texts = (["" if cell is None else str(cell) for cell in row] for row in rows)
    return [dict(zip(titles, row, strict=True)) for row in texts]


def story(tab, url, host, folder):
    def file(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    def sign_in(token, page):
        tab.press("Sign out")
        tab.shows("Sign in")
        visit_with(token, page)

    def visit_with(token, page):
        tab.visit(url + page)
        tab.fill("Your token", token)
        tab.click("//main//button")
        tab.shows("Signed in as")

    def join(name):
        tab.visit(links[name])
        tab.shows(f"This link belongs to {name}", "Entries close at 2999-03-01 17:00 UTC+01:00")
        tab.press("Join")
        tab.shows("Keep your token")
        token = tab.value("Your token")
        tab.press("I have kept it")
        return token

    def set_time(label, day, button):
        tab.fill(label, f"{day}T17:00")
        tab.fill("Time zone", "Europe/Berlin")
        tab.press(button)
        tab.shows(f"{day} 17:00 UTC+01:00")

    teacher = host.organiser.token
    visit_with(teacher, "/organiser/entrants")
    tab.attach("Class list", file("last year.xlsx", class_lists.workbook()))
    tab.press("Preview")
    tab.press("Add the roster")
    tab.shows("The roster has 2 entrants")
    tab.press("Back to the entrants")
    tab.shows("Zoë Füchse")
    tab.attach("Class list", file("class.csv", ROSTER.encode("utf-16")))
    tab.press("Preview")
    tab.tick("Remove those who are not on this list")
    tab.press("Add the roster")
    tab.shows("The roster has 3 entrants")
    links = {row["name"]: row["link"] for row in rows_of(tab.download("Download the links"))}
    assert links["Ann"].startswith(f"{url}/join/")
    tab.press("Print the slips")
    tab.shows("Cut them apart", *links.values())
    tab.press("Overview")
    set_time("Close entries at", "2999-03-01", "Set the closing time")
    tab.press("Pause play")
    tab.shows("Resume play")
    tab.press("Sign out")
    tab.shows("Sign in")

    join("Ann")
    tab.attach("File", file("mine.py", source()))
    tab.press("Send")
    tab.shows("mine is in the league")
    tab.press("Upload")
    tab.shows("A final would take mine,", "Is it a new version")
    # It is larger than any request but an upload may be, at the server and by nginx's default.
    tab.attach("File", file("mine (1).py", source("x" * 2**21)))
    tab.press("Send")
    tab.shows("mine@2 is in the league")
    tab.press("Your bots")
    assert source() in tab.download("Download mine")
    tab.press("Play this version mine")
    tab.shows("A final would take mine,")
    tab.press("Nominate mine")
    tab.shows("which is nominated")
    tab.press("Challenge with mine")
    tab.tick("random")
    tab.fill("Matches", "4")
    tab.press("Play them")
    tab.shows("0 of 4 matches played", "Play is paused")
    tab.press("Sign out")
    tab.shows("Sign in")

    boris = join("Борис")
    sign_in(teacher, "/organiser")
    set_time("Close entries at", "2020-03-01", "Set the closing time")
    assert "can give an extension" in Caller(host.url, boris).send("late", status=403)
    tab.press("Entrants")
    tab.press("Борис")
    tab.shows("From the roster")
    set_time("Extend until", "2999-03-02", "Give the extension")
    sign_in(boris, "/submit")
    tab.attach("File", file("bot.py", source(act="return view.legal[-1]")))
    tab.press("Send")
    tab.shows("Борис is in the league")

    sign_in(teacher, "/organiser/entrants/Борис")
    tab.press("Take it back")
    tab.shows("Their closing time is 2020-03-01")
    tab.press("Overview")
    tab.press("Back up now")
    tab.shows("The latest of 2 is from")
    tab.press("Final")
    tab.fill("Matches in all", "40")
    tab.tick("Close entries for good")
    tab.press("Begin the final")
    tab.shows("Stage: final", "Play is paused")
    tab.press("Overview")
    tab.press("Resume play")
    tab.shows("Pause play")
    tab.press("Results")
    tab.shows("It has ended")
    rows = {row["entrant"]: row for row in rows_of(tab.download("Download the sheet"))}
    assert {name: (r["Number"], r["bot"], r["matches"], r["note"]) for name, r in rows.items()} == {
        "Ann": ("007", "mine", "40", ""),
        "Борис": ("2", "Борис", "40", ""),
        "Cy": ("3", "", "0", "never joined"),
    }
    assert {rows["Ann"]["place"], rows["Борис"]["place"]} in ({"1", "2"}, {"1"})
    tab.press("Log")
    tab.shows("Ann rolled back mine", "organiser began the stage final", "Finished")
    tab.visit(f"{url}/challenges")
    tab.press("mine against random")
    tab.shows("4 of 4 matches played")
    with Store.open(max((folder / "backups").glob("cup-*"))) as backup:
        assert len(backup.submissions.latest(None, 10)) == 3


@contextmanager
def behind_nginx(url, folder):
    """With the manual's configuration, but for the addresses and the certificate's place."""
    folder.mkdir()
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    files = ["-keyout", "league.key", "-out", "league.pem"]
    subprocess.run(
        ["openssl", "req", "-x509", "-subj", "/CN=league", *key, *files],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    with listen("127.0.0.1", 0) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (server,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    changes = {
        "listen 443": f"listen {address}",
        "/etc/ssl": str(folder),
        "http://127.0.0.1:8750": url,
    }
    for old, new in changes.items():
        assert old in server
        server = server.replace(old, new)
    assert server.count("listen") == 1
    spools = "".join(
        f"{kind}_temp_path spool;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}}\n"
        f"http {{ access_log off; {spools}\n{server} }}"
    )
    nginx = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
    try:
        until(lambda: (folder / "nginx.pid").exists() or nginx.poll() is not None)
        assert nginx.poll() is None, (folder / "error.log").read_text()
        yield f"https://{address}"
    finally:
        nginx.terminate()
        nginx.wait()


@pytest.mark.needs("bwrap", "chromium", "nginx", "openssl")
def test_in_chromium_behind_nginx_on_the_defaults(browser, tmp_path):
    (tmp_path / "league.yaml").write_text(LEAGUE)
    with (
        served(tmp_path / "league.yaml", "--backup-to", tmp_path / "backups") as (_, host),
        behind_nginx(host.url, tmp_path / "nginx") as url,
        browser.new_context(ignore_https_errors=True, reduced_motion="reduce") as context,
    ):
        context.set_default_timeout(120_000)
        story(ChromiumTab(context.new_page()), url, host, tmp_path)
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        # A client cannot escape the limit on wrong tokens by naming another address.
        with httpx.Client(base_url=url, verify=False, trust_env=False) as http:
            for number in range(11):
                headers = {"Authorization": "Bearer no", "X-Forwarded-For": f"127.0.1.{number}"}
                status = http.get("/api/v1/me", headers=headers).status_code
        assert status == 429
    assert "Traceback" not in (tmp_path / "serve.log").read_text()


@pytest.mark.needs("firefox-esr")
def test_in_firefox(firefox, tmp_path):
    league = f"{LEAGUE}\nclock: {{bank: 30s, startup: 60s}}"
    with (
        hosting(tmp_path, league, checks=True, backups=BackupPlan(tmp_path / "backups")) as host,
        host.playing(),
    ):
        story(firefox, host.url, host, tmp_path)
        firefox.visit("about:blank")
