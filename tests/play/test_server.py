import json
import os
import signal
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
import workbenches

pytest.importorskip("starlette")

sends_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
UNLIMITED = ("--limit", f"work={10**15}", "--limit", f"weight_digits={10**9}")
ENDLESS = """
procedure spin:
  output x = 0
  step turn:
    repeat 10000 times:
      repeat 10000 times:
        x = mod(x + roll(d6), 7)
"""


class Client:
    def __init__(self, address):
        self.url = urlsplit(address)

    def send(self, method, path, body=None, **headers):
        """A header given as None is left out."""
        connection = HTTPConnection(self.url.netloc, timeout=60)
        headers = {"Origin": f"http://{self.url.netloc}"} | headers
        connection.request(
            method,
            path if path.startswith("/") else self.url.path + path,
            body,
            {name.replace("_", "-"): value for name, value in headers.items() if value},
        )
        return connection

    def __call__(self, *request, **headers):
        connection = self.send(*request, **headers)
        response = connection.getresponse()
        found = response.status, response.read()
        connection.close()
        return found


def test_only_its_own_page_is_answered(running, soak):
    call = Client(running(workbenches.local(soak)))
    before, port = soak.read_bytes(), call.url.port
    assert call.url.hostname == "127.0.0.1"
    assert call("GET", "", Origin=None)[0] == 200
    assert call("GET", "file", Origin=None, Host=f"localhost:{port}")[0] == 200
    version = json.loads(call("GET", "file")[1])["version"]
    strangers = [
        {"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"},
        {"Host": f"rebound.example:{port}", "Origin": None},
        {"Origin": "http://elsewhere.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ]
    for headers in strangers:
        for method, path in (("GET", "file"), ("POST", "ask"), ("PUT", "file")):
            assert call(method, path, b"x", If_Match=version, **headers)[0] == 403
    assert call("PUT", "file", b"x", If_Match=version, Origin=None)[0] == 403
    for path in ("../server.py", "..%2Fserver.py", "%2Fetc%2Fpasswd", "soak.rules"):
        assert call("GET", path)[0] == 404
    assert soak.read_bytes() == before


def test_the_file_and_its_folder_are_reached_only_through_the_printed_path(running, house):
    call = Client(running(workbenches.local(house)))
    request = {"method": "odds", "text": house.read_text(), "name": "house.rules"}
    assert "result" in json.loads(call("POST", "ask", json.dumps(request))[1])
    assert "error" in json.loads(call("POST", "ask", json.dumps(request | {"bases": {}}))[1])
    assert "error" in json.loads(call("POST", "/ask", json.dumps(request))[1])
    assert json.loads(call("GET", "/workbench.json")[1])["file"] is None
    assert call("GET", "/file")[0] == call("GET", "/guess/file")[0] == 404
    assert b"earlier run" in call("POST", "/guess/ask", json.dumps(request))[1]


def test_a_save_that_cannot_be_done_says_why_and_changes_nothing(running, soak):
    call = Client(running(workbenches.local(soak, "--limit", "file_size=2000")))
    before, version = soak.read_bytes(), json.loads(call("GET", "file")[1])["version"]
    assert call("PUT", "file", b"new")[0] == 412
    assert call("PUT", "file", b"new", If_Match="older")[0] == 412
    assert call("PUT", "file", b"caf\xe9", If_Match=version)[0] == 400
    assert call("PUT", "file", b"x" * 2001, If_Match=version)[0] == 413
    assert soak.read_bytes() == before
    soak.write_bytes(b"caf\xe9")
    status, said = call("PUT", "file", b"new", If_Match=version)
    assert (status, b"UTF-8" in said, soak.read_bytes()) == (409, True, b"caf\xe9")


def test_news_of_the_file_is_dated_in_order(running, soak):
    call = Client(running(workbenches.local(soak)))
    replies = [
        call("GET", "file", Read_After="5000"),
        call("PUT", "file", b"refused", Read_After="10"),
        call("PUT", "file", soak.read_bytes(), Read_After="soon"),
    ]
    first, second, third = (json.loads(body)["readAt"] for _, body in replies)
    assert 5000 < first < second < third


def test_a_newer_question_overtakes_an_endless_one(running):
    call = Client(running(workbenches.local(*UNLIMITED)))
    endless = call.send("POST", "ask", json.dumps({"method": "odds", "text": ENDLESS}))
    light = json.dumps({"method": "resolve", "ruleset": "armor-die"})
    for _ in range(3):
        endless.sock.settimeout(0.2)
        with pytest.raises(TimeoutError):
            endless.sock.recv(1)
        assert "result" in json.loads(call("POST", "ask", light)[1])
    endless.close()
    assert "result" in json.loads(call("POST", "ask", light)[1])


def interruptible(*arguments, **environment):
    return subprocess.Popen(
        [*workbenches.PLAY, "--port", "0", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        # A shell starts its background jobs with this signal ignored.
    )


@sends_signals
@pytest.mark.parametrize("state", ["just started", "idle", "busy", "busy, with the key held down"])
def test_ctrl_c_stops_it_quietly(state):
    with interruptible("--no-browser", *UNLIMITED) as server:
        call = Client(server.stdout.readline().split()[-1])
        assert server.stderr.readline() == "Press Ctrl+C to stop it.\n"
        if state != "just started":
            assert call("GET", "main.js")[0] == 200
        if "busy" in state:
            endless = call.send("POST", "ask", json.dumps({"method": "odds", "text": ENDLESS}))
            endless.sock.settimeout(0.5)
            with pytest.raises(TimeoutError):
                endless.sock.recv(1)
        server.send_signal(signal.SIGINT)
        while "held" in state and server.poll() is None:
            time.sleep(0.002)
            server.send_signal(signal.SIGINT)
        assert (server.wait(60), server.stderr.read()) == (0, "")


@sends_signals
def test_the_secret_address_is_not_on_the_browsers_command_line(soak):
    with interruptible(soak, BROWSER="echo %s") as server:
        address, given = (server.stdout.readline().split()[-1] for _ in range(2))
        page = Path(url2pathname(urlsplit(given).path))
        try:
            assert urlsplit(address).path.strip("/") not in given
            assert f"url={address}" in page.read_text()
            assert page.parent.stat().st_mode & 0o077 == 0
        finally:
            server.send_signal(signal.SIGINT)
    assert not page.parent.exists()


def test_a_taken_port_is_passed_over_unless_it_was_asked_for(monkeypatch):
    from rulelang.play import server

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1" and listener.getsockname()[1] > port
        command = [*workbenches.PLAY, "--no-browser", "--port", str(port)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "Try another --port" in done.stderr
