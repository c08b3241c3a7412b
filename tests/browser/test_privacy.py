import http.client
import time
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.browser.driver import serve

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(server, path, headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


# Streamlit would let this origin in, without looking up any address. So only the gate can refuse it, and
# even a broken gate causes no outside request.
@pytest.mark.parametrize("foreign", [{"Origin": "http://localhost:1"}, {"Host": "other.invalid"}])
def test_other_sites_are_refused(server, foreign):
    assert status(server, "/_stcore/stream", HANDSHAKE | {"Origin": server.url}) == 101
    assert status(server, "/_stcore/stream", HANDSHAKE | foreign) == 403
    assert status(server, "/", foreign) == 403


def test_a_refresh_keeps_the_study_and_a_copied_address_shows_none_of_it(new_app):
    first = new_app().open_example().go("Knowledge")
    first.choose("Outcome", "Quit smoking").choose("Exposure", "Education")
    assert "You ask how Education affects" in first.refresh().text
    second = new_app(first.page.url.removeprefix(first.server.url + "/"))
    assert "This page needs data" in second.text and "Education" not in second.text
    second.open_example("nhefs_death")
    assert "You ask how Education affects Weight change" in first.refresh().text


def test_memory_returns_when_a_browser_leaves_and_its_choices_wait(new_app, tmp_path):
    path = tmp_path / "large.parquet"
    pd.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 6)), columns=list("abcdef")).to_parquet(
        path
    )
    size = path.stat().st_size
    with serve(tmp_path, EQUIDAG_KEEP_SECONDS="2") as server:
        app = new_app("knowledge", server=server)  # a deep link as the server's first visit
        assert "This page needs data" in app.text
        app.go("Data").upload(path).go("Knowledge").choose("Exposure", "a").choose("Outcome", "b")
        process = psutil.Process(server.pid)
        held, deadline = process.memory_info().rss, time.monotonic() + 30
        app.page.goto("about:blank")
        while process.memory_info().rss > held - 1.8 * size:  # the file, and the table read from it
            assert time.monotonic() < deadline, (held, process.memory_info().rss, size)
            time.sleep(0.2)
        assert "Your study is kept" in app.visit("knowledge").text
        app.go("Data").upload(path)  # the ordinary uploader will do
        assert "You ask how a affects b" in app.go("Knowledge").text
        app.page.goto("about:blank")
