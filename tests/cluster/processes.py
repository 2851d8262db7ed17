"""Starting real servers and commands, and waiting on them."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 240  # only ever used up when something is wrong
QUICKLY = ["--voice-model", "mfcc", "--face-model", "builtin", "--chunk-seconds", "10"]
HEMICYCLE = [sys.executable, "-m", "hemicycle"]


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], str(ROOT / ".ci/tools/bin")]))
    return found or pytest.skip(f"{name} is not installed; .ci/tools.sh installs it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    """A command whose output goes to a file, and which is ended with all its children when the block is left."""

    def __init__(self, command, log, **environment):
        self.log = Path(log)
        given = {name: str(value) for name, value in (os.environ | environment).items() if value is not None}
        with self.log.open("w") as output:
            self.popen = psutil.Popen(
                list(map(str, command)),
                env=given,
                stdout=output,
                stderr=output,
                start_new_session=True,
                # A shell that runs the tests in the background has them ignore Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.popen.wait()

    @property
    def output(self):
        return self.log.read_text()

    def family(self):
        with suppress(psutil.Error):
            return [self.popen, *self.popen.children(recursive=True)]
        return []

    def wait_until(self, condition):
        return wait_until(lambda: condition() or (self.popen.poll() is not None and (condition() or self._died())))

    def finish(self, expected=0):
        assert self.popen.wait(PATIENCE) == expected, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def interrupt(self):
        self.popen.send_signal(signal.SIGINT)

    def _died(self):
        pytest.fail(f"it ended with status {self.popen.returncode}:\n{self.output}")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def json_in(path):
    """None until the file is whole."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_text())
    return None


def over_small_disk(folder):
    """A prefix for a command that sees an empty disk of 8 MB in place of the folder."""
    prefix = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"', str(folder)]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this system gives users no mount namespaces")
    return prefix


def only_error(output):
    errors = [line for line in output.splitlines() if re.match(r"(\S+ )?Error:|\S+ Failed:", line)]
    assert len(errors) == 1, output
    return errors[0]
