"""A tab of Chromium or of Firefox, used as a person would: by the words on the page.

Playwright cannot drive Debian's Firefox, so that one is spoken to in WebDriver BiDi.
"""

import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from tests.referee.server.hosts import until

_WITHOUT_NETWORKING = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
_FEWER_PROCESSES = {"fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False}


def _control(words):
    return f"//*[self::a or self::button or self::summary][normalize-space()={words!r}]"


def _field(label):
    labelled = f"label[starts-with(normalize-space(), {label!r})]//*[@name or @type]"
    return f"//{labelled} | //input[@aria-label={label!r}]"


class Tab:
    def press(self, words):
        self.click(_control(words))

    def tick(self, label):
        self.click(_field(label))

    def fill(self, label, text):
        self.put(_field(label), text)

    def attach(self, label, file):
        self.put_file(_field(label), str(file))

    def value(self, label):
        return self.value_at(_field(label))

    def shows(self, *phrases):
        try:
            until(lambda: all(map(self.text().__contains__, phrases)))
        except AssertionError:
            raise AssertionError(f"{phrases} never appeared in:\n{self.text()}") from None


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page

    def visit(self, url):
        self.page.goto(url)

    def click(self, xpath):
        self.page.locator(f"xpath={xpath}").first.click()

    def put(self, xpath, text):
        self.page.locator(f"xpath={xpath}").first.fill(text)

    def put_file(self, xpath, file):
        self.page.locator(f"xpath={xpath}").first.set_input_files(file)

    def value_at(self, xpath):
        return self.page.locator(f"xpath={xpath}").first.input_value()

    def text(self):
        self.page.wait_for_load_state()
        return self.page.inner_text("body")

    def download(self, words):
        with self.page.expect_download() as download:
            self.press(words)
        return download.value.path().read_bytes()


class BidiError(Exception):
    pass


class FirefoxTab(Tab):
    def __init__(self, socket, downloads):
        self._socket, self._downloads, self._ids = socket, downloads, count()
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def visit(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def click(self, xpath):
        origin = {"type": "element", "element": self._find(xpath)}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._ask("input.performActions", context=self._context, actions=[mouse])

    def put(self, xpath, text):
        self._call(f"(field) => {{ field.value = {json.dumps(text)} }}", self._find(xpath))

    def put_file(self, xpath, file):
        self._ask("input.setFiles", context=self._context, element=self._find(xpath), files=[file])

    def value_at(self, xpath):
        return self._call("(field) => field.value", self._find(xpath))["value"]

    def text(self):
        return self._when_loaded("return document.body.innerText").get("value", "")

    def download(self, words):
        before = set(self._downloads.iterdir())
        self.press(words)

        def finished():
            new = set(self._downloads.iterdir()) - before
            with suppress(FileNotFoundError):
                return len(new) == 1 and (file := new.pop()).suffix != ".part" and file.read_bytes()

        return until(finished)

    def _find(self, xpath):
        script = f"""const found = document.evaluate({json.dumps(xpath)}, document).iterateNext();
            found?.scrollIntoView({{block: "center"}});
            return found"""
        return {"sharedId": until(lambda: self._when_loaded(script).get("sharedId"))}

    def _when_loaded(self, script):
        with suppress(BidiError):  # The page may be on its way out.
            return self._call(f"() => {{ if (document.readyState == 'complete') {{ {script} }} }}")
        return {}

    def _call(self, function, *arguments):
        how = {"target": {"context": self._context}, "awaitPromise": False}
        done = self._ask(
            "script.callFunction", functionDeclaration=function, arguments=arguments, **how
        )
        assert done["type"] == "success", done
        return done["result"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        if (answer := json.loads(self._socket.recv(150)))["type"] == "error":
            raise BidiError(answer)
        return answer["result"]


@contextmanager
def firefox_tab(folder):
    profile, downloads = folder / "profile", folder / "downloads"
    for each in (profile, downloads):
        each.mkdir(parents=True)
    preferences = (
        _WITHOUT_NETWORKING
        | _FEWER_PROCESSES
        | {
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
        }
    )
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with (folder / "firefox.log").open("w") as log:
        how = {"env": {"PATH": os.environ["PATH"], "HOME": str(folder)}, "start_new_session": True}
        firefox = subprocess.Popen([*command, "about:blank"], stdout=log, stderr=log, **how)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        port = json.loads(until(lambda: announced.exists() and announced.read_text()))["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=150) as socket:
            yield FirefoxTab(socket, downloads)
    finally:
        os.killpg(firefox.pid, signal.SIGKILL)
        firefox.wait()
