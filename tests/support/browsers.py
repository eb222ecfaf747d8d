"""Chromium and Firefox behind one small interface, with real key presses, clicks and printing."""

import json
import os
import shutil
import socket
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager

import pytest

_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
_KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "PageUp": "\ue00e"}
_KEYS |= {"End": "\ue010", "ArrowDown": "\ue015", "ArrowUp": "\ue013"}


class Browser:
    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def each(self, selector, expression):
        """The value of `expression` for each element `e` that the selector matches."""
        return self.js(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def settle(self):
        """Lets the page answer a navigation, which browsers announce in a later task."""
        self.js("new Promise(done => requestAnimationFrame(() => setTimeout(done, 20)))")


class Chromium(Browser):
    """`trouble` collects what the page logs, throws or loads besides itself."""

    def __init__(self, page):
        self.page, self.trouble = page, []
        page.on("request", lambda r: r.is_navigation_request() or self.trouble.append(r.url))
        page.on("console", lambda message: self.trouble.append(message.text))
        page.on("pageerror", lambda error: self.trouble.append(error))
        self.js, self.pdf, self.type = page.evaluate, page.pdf, page.keyboard.type
        self.screenshot = page.screenshot

    def open(self, address, width=1280):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto("about:blank")
        self.page.goto(address)

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def choose(self, name, value):
        self.page.select_option(f"[name={name}]", value)

    def press(self, *keys):
        self.page.keyboard.press("+".join(keys))
        self.settle()

    def back(self):
        self.page.go_back()
        self.settle()

    def reload(self):
        self.page.reload()


class Firefox(Browser):
    """Driven over Marionette, whose messages are JSON after their length and a colon."""

    def __init__(self, stream):
        self._stream, self.trouble = stream, []
        self._receive()
        self._call("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def _call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result and result.get("value")

    def js(self, expression):
        return self._call("ExecuteScript", script=f"return {expression}", args=[])

    def open(self, address, width=1280):
        self._call("SetWindowRect", width=width, height=900)
        self._call("Navigate", url="about:blank")
        self._call("Navigate", url=address)

    def click(self, selector):
        (element,) = self._call("FindElement", using="css selector", value=selector).values()
        self._call("ElementClick", id=element)
        self.settle()

    def choose(self, name, value):
        self.click(f"[name={name}] [value='{value}']")

    def _keys(self, strokes):
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for kind, key in strokes]
        self._call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])
        self.settle()

    def press(self, *keys):
        self._keys([(kind, key) for kind in ("keyDown", "keyUp") for key in keys])

    def type(self, text):
        self._keys([(kind, letter) for letter in text for kind in ("keyDown", "keyUp")])

    def back(self):
        self._call("Back")
        self.settle()

    def reload(self):
        self._call("Refresh")

    def pdf(self):
        return b64decode(self._call("Print"))

    def screenshot(self):
        return b64decode(self._call("TakeScreenshot", full=False))


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextmanager
def chromium(directory):
    playwright = pytest.importorskip("playwright.sync_api")
    program = _program("chromium", "chromium-browser")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_QUIET.split())
        yield Chromium(browser.new_page(offline=True))


@contextmanager
def firefox(directory):
    """`directory` becomes its profile."""
    command = [_program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    (directory / "user.js").write_text('user_pref("marionette.port", 0);\n')
    port = directory / "MarionetteActivePort"
    process = subprocess.Popen(
        [*command, "--profile", directory],
        env=os.environ | {"HOME": str(directory)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
            yield Firefox(connection.makefile("rwb"))
    finally:
        process.terminate()
        process.wait()
