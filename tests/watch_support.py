"""A running `--watch`, and what its page says."""

import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=90_000)


class Watcher:
    def __init__(self, folder, *options, port=0):
        self.folder, self.options, self.port = folder, options, port
        self.log = folder.parent / f"{folder.name}.log"
        self.start()

    def start(self):
        words = ["paper", self.folder.name, "--watch", f"--port={self.port}", *self.options]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "optreport", *words],
                cwd=self.folder.parent,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.url = re.search(r"http://\S+", self.process.stdout.readline() or self.log.read_text())[0]
        self.port = urlsplit(self.url).port

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()
        assert self.process.returncode == 0
        assert "Traceback" not in self.log.read_text(errors="replace")


class Tab:
    def __init__(self, context, url):
        self.page, self.errors = context.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(url)

    def news(self, part):
        return self.page.locator(f"#optreport-news #{part}")

    def shows(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def says(self, part, text):
        expect(self.news(part)).to_contain_text(text)
        expect(self.news(part)).to_be_visible()

    def is_current_with(self, text):
        """The page has this text, and claims to be what a plain build would give."""
        self.page.locator(
            "body:has(#optreport-news[data-state]:not([data-state=outdated]))", has_text=text
        ).wait_for(timeout=90_000)

    def is_outdated_by(self, fault):
        self.says("faults", fault)
        expect(self.news("outdated")).to_be_visible()
