"""--engine ray and --engine dask without an address."""

import os
import socketserver
import threading
from ipaddress import ip_address

import psutil
import pytest
from huggingface_hub.constants import HF_HOME

from tests.cluster.archives import results
from tests.cluster.processes import HEMICYCLE, QUICKLY, free_port, is_alive, only_error, wait_until

pytestmark = pytest.mark.cluster


@pytest.fixture
def proxy():
    """Stands between the command and every other host: it notes each request, and passes none on."""
    requests = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline())

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_address[1]}"
        yield {"http_proxy": url, "https_proxy": url, "no_proxy": "127.0.0.1,localhost"}, requests
        server.shutdown()


def listening(processes):
    pids = {process.pid for process in processes}
    return [one.laddr for one in psutil.net_connections("tcp") if one.status == "LISTEN" and one.pid in pids]


def is_loopback(host):
    return ip_address(host.removeprefix("::ffff:")).is_loopback


@pytest.mark.parametrize("engine", ["local", "ray", "dask"])
def test_it_gives_the_same_tables_and_keeps_to_itself(
    engine, recordings, expected, sabotaged, journal, proxy, tmp_path
):
    through_proxy, requests = proxy
    (home := tmp_path / "home").mkdir()
    without_our_switches = {name: None for name in os.environ if name.startswith("RAY_")}
    environment = without_our_switches | through_proxy | {"HOME": home, "HF_HOME": HF_HOME}
    arguments = [recordings, "--out", tmp_path / "archive", "--engine", engine, "--workers", 2]
    run = sabotaged(*arguments, hold=["third@20"], environment=environment)
    run.wait_until(lambda: journal.attempts("third@20"))
    family = run.family()
    ports = listening(family)
    journal.release()
    run.finish()

    assert results(tmp_path / "archive") == expected
    assert bool(ports) == (engine == "ray")
    assert [port for port in ports if not is_loopback(port.ip)] == []
    assert requests == []
    assert list(home.iterdir()) == []
    wait_until(lambda: not any(is_alive(process) for process in family))


@pytest.mark.parametrize("engine", ["ray", "dask"])
def test_an_address_where_nothing_runs_is_one_clear_error(engine, recordings, start, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    run = start(
        *HEMICYCLE, "run", recordings, "--out", tmp_path / "a", "--engine", engine, "--address", address, *QUICKLY
    )
    assert f"{address} cannot be joined" in only_error(run.finish(2))
