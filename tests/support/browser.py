"""Drives headless Chromium over a pipe, with its DevTools protocol."""

import json
import subprocess

from .tools import system_program

KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowDown": 40, "/": 191}


class Browser:
    def __init__(self, page):
        options = [
            "--headless",
            "--no-sandbox",
            "--remote-debugging-pipe",
            "--disable-background-networking",
            "--window-size=1300,900",
        ]
        command = [
            system_program("chromium"),
            *options,
            f"--user-data-dir={page.parent}/chromium",
        ]
        # Chromium reads the protocol from descriptor 3 and answers on 4.
        through_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*through_pipes, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread, self.count, self.session = b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Page.navigate", url=page.as_uri())
        while not self.evaluate("location.protocol == 'file:' && document.readyState == 'complete'"):
            self.evaluate("new Promise(done => setTimeout(done, 50))")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def call(self, method, **parameters):
        self.count += 1
        self.process.stdin.write(
            json.dumps({"id": self.count, "method": method, "params": parameters} | self.session).encode()
            + b"\0"
        )
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                more = self.process.stdout.read1()
                assert more, "Chromium has quit"
                self.unread += more
            message, _, self.unread = self.unread.partition(b"\0")
            if (answer := json.loads(message)).get("id") == self.count:
                return answer.get("result", {})

    def evaluate(self, script):
        return (
            self.call("Runtime.evaluate", expression=script, awaitPromise=True).get("result", {}).get("value")
        )

    def text(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').textContent")

    def press(self, *keys):
        for key in keys:
            event = {
                "key": key,
                "windowsVirtualKeyCode": KEY_CODES[key],
                "text": "\r" if key == "Enter" else "",
            }
            self.call("Input.dispatchKeyEvent", type="keyDown", **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def background(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        return self.evaluate("getComputedStyle(document.body).backgroundColor")
