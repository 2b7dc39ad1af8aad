"""`memfold view` as a real process, in the working directory unless a store is named."""

import signal
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import httpx2


class Viewer(NamedTuple):
    printed: str
    url: str
    api: httpx2.Client


@contextmanager
def viewing(server_command, log, *words):
    command = [*server_command, "view", "--no-open", *words]
    with log.open("wb") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
        try:
            printed = process.stdout.readline().decode().strip()
            url, _, key = printed.partition("/#token=")
            headers = {"Authorization": f"Bearer {key}"}
            with httpx2.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False) as api:
                yield Viewer(printed, url, api)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)
    assert "Traceback" not in log.read_text()
