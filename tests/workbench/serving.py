"""The page's server, started as a user starts it."""

import re
import shutil
import signal
import subprocess
import sysconfig
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

PLANSCOPE = shutil.which("planscope", path=sysconfig.get_path("scripts"))


class Server(NamedTuple):
    url: str
    pid: int

    @property
    def port(self):
        return urlsplit(self.url).port

    @property
    def token(self):
        return parse_qs(urlsplit(self.url).query)["token"][0]


@contextmanager
def serving(*arguments, program=PLANSCOPE, env=None):
    with subprocess.Popen(
        [program, *arguments, "--no-browser"], stdout=subprocess.PIPE, text=True, env=env
    ) as process:
        try:
            yield Server(re.search(r"http://\S+", process.stdout.readline())[0], process.pid)
        finally:
            process.send_signal(signal.SIGTERM)
