"""apps/httpd, as its clients see it."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from cases import BOARD

pytestmark = pytest.mark.skipif(not BOARD.qemu_network, reason="the board has no network")

HELLO = b"Hello, world!\n"
GET = b"GET / HTTP/1.1\r\nHost: x\r\n\r\n"
POST = b"POST / HTTP/1.1\r\nHost: x\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"


class Client:
    def __init__(self, live):
        self.socket = socket.create_connection(("127.0.0.1", live.port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.headers = {}

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.stream.close()
        self.socket.close()

    def response(self, has_body=True):
        """The status and the body, or None if the server has closed the connection."""
        if not (status_line := self.stream.readline()):
            return None
        assert status_line.startswith(b"HTTP/1.1 ")
        lines = iter(lambda: self.stream.readline().decode().strip(), "")
        self.headers = dict(line.split(": ") for line in lines)
        length = int(self.headers["Content-Length"]) if has_body else 0
        return int(status_line.split()[1]), self.stream.read(length)

    def ask(self, request, has_body=True):
        self.socket.sendall(request)
        return self.response(has_body)


@pytest.fixture
def httpd(guest):
    @contextmanager
    def start(args="", **variables):
        with guest("httpd", args=args, **variables) as live:
            live.wait_for(r"^listening on 10\.0\.2\.15:80$")
            yield live

    return start


@pytest.mark.parametrize("cpus", [1, 2, 4])
def test_answers_curl_while_gs_spin_on_every_hart(httpd, cpus):
    with httpd("-- spin=8", cpus=cpus) as live:
        url = f"http://127.0.0.1:{live.port}/"
        for _ in range(10):
            with Client(live) as client:
                assert client.ask(GET) == (200, HELLO)
        output = subprocess.check_output(["curl", "-qsS", "--noproxy", "*", "--max-time", "60",
                                          url, url + "sched"])
        assert output.startswith(HELLO + b"SCHED ")
        assert f" gomaxprocs={cpus} idleprocs=0 ".encode() in output


def test_good_requests_share_a_connection(httpd):
    with httpd(cpus=2) as live, Client(live) as client:
        for request in [
            GET,
            b"\r\nGET /?" + b"q" * 4000 + b" HTTP/1.1\r\nhOsT: x\r\n\r\n",
            b"GET http://x/ HTTP/1.1\r\nHost: x\r\nCookie: " + b"c" * 16000 + b"\r\n\r\n",
            b"GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
            POST + b"Content-Length: 1048576\r\n\r\n" + b"b" * 1048576,
            CHUNKED + b"3\r\nabc\r\n0\r\n\r\n",
            b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
        ]:
            assert client.ask(request) == (200, HELLO), request[:60]
        assert client.headers["Connection"] == "keep-alive"

        assert client.ask(GET.replace(b"GET", b"HEAD"), has_body=False) == (200, b"")
        assert client.headers["Content-Length"] == str(len(HELLO))
        for path in b"/x", b"/schedule", b"/sche", b"/" + b"x" * 200:
            assert client.ask(GET.replace(b"/", path, 1))[0] == 404

        expecting = POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n"
        assert client.ask(expecting, has_body=False) == (100, b"")
        assert client.ask(b"ok") == (200, HELLO)

        for byte in GET:
            client.socket.send(bytes([byte]))
            time.sleep(0.002)
        assert client.response() == (200, HELLO)

        client.socket.sendall((GET + GET.replace(b"/", b"/x", 1)) * 200)
        assert [client.response()[0] for _ in range(400)] == [200, 404] * 200

        assert client.ask(b"GET / HTTP/1.0\r\n\r\n") == (200, HELLO)
        assert client.response() is None


def test_bad_requests_get_a_4xx_and_others_are_served(httpd):
    with httpd(cpus=2) as live, Client(live) as bystander:
        assert bystander.ask(GET) == (200, HELLO)
        for request, status in [
            (b"nonsense\r\n\r\n", 400),
            (bytes(range(256)) * 1000, 400),
            (b"GET / HTTP/1.1\r\n\r\n", 400),
            (b"GET / HTTP/7.0\r\nHost: x\r\n\r\n", 400),
            (POST + b"no colon\r\n\r\n", 400),
            (POST + b"Content-Length: -1\r\n\r\n", 400),
            (POST + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
            (CHUNKED + b"zz\r\n", 400),
            (b"GET /" + b"a" * 100000, 414),
            (POST + b"Name: value\r\n" * 20000, 431),
            (POST + b"Content-Length: 1048577\r\n\r\n", 413),
            (CHUNKED + b"200000\r\n" + b"b" * 1100000, 413),
        ]:
            with Client(live) as client:
                assert client.ask(request)[0] == status, request[:60]
                assert client.headers["Connection"] == "close" and client.response() is None
            assert bystander.ask(GET) == (200, HELLO)

        with Client(live) as client:
            client.socket.sendall(GET[:-4])
            client.socket.shutdown(socket.SHUT_WR)
            assert client.response()[0] == 400


def test_silent_and_stalled_clients_time_out(httpd):
    with httpd("-- timeout=1") as live, Client(live) as silent, Client(live) as stalled:
        assert stalled.ask(GET[:20])[0] == 408
        assert silent.response() is None


def test_counted_time_does_not_drop_a_client(httpd):
    with httpd(icount=True) as live, Client(live) as client:
        for _ in range(2):
            time.sleep(0.3)  # many minutes, in an idle guest
            assert client.ask(GET) == (200, HELLO)


def test_clients_past_the_limit_get_503(httpd):
    with httpd("-- connections=1") as live:
        with Client(live) as first:
            assert first.ask(GET) == (200, HELLO)
            with Client(live) as second:
                assert second.ask(GET)[0] == 503
            assert first.ask(GET) == (200, HELLO)
        wait_until_served(live)


def test_running_out_of_memory_costs_only_new_clients(httpd):
    with httpd(mem="8M") as live:
        with ExitStack() as stack:
            served = []
            while try_request(client := stack.enter_context(Client(live))):
                served.append(client)
            assert len(served) > 100
            assert all(map(try_request, served))
        wait_until_served(live)


def try_request(client):
    with suppress(ConnectionError):
        return client.ask(GET) == (200, HELLO)
    return False


def wait_until_served(live):
    """The server learns a little later that its clients have left."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        with Client(live) as client:
            if try_request(client):
                return
    pytest.fail("the server did not recover")


def test_a_bad_argument_is_named(run):
    result = run("httpd", args="-- spin=lots")
    assert result.status == 1 and "bad argument spin=lots" in result.stdout
