import pytest

from aigo_desktop.conversation.results import ErrorKind
from aigo_desktop.permissions.questions import Decision


async def test_what_is_sent_is_what_was_shown(harness, site):
    url = site.serve("/items", {"id": 7}, status=201, x_trace="abc")
    reply = await harness.output("http_request", url=url, method="post", headers={"X-Key": "é1"}, body={"a": 1})
    assert (reply["status"], reply["body"], reply["headers"]["x-trace"]) == (201, '{"id": 7}', "abc")
    (sent,) = site.requests
    assert (sent.method, sent.json, sent.headers["Content-Type"]) == ("POST", {"a": 1}, "application/json")
    assert sent.headers["X-Key"].encode("latin-1").decode() == "é1"
    shown = [excerpt.text for excerpt in harness.preview.excerpts]
    assert shown == [f"POST {url}\nX-Key: é1\nContent-Type: application/json", '{"a": 1}']
    assert harness.preview.warnings == ("The connection is not encrypted.",)


async def test_an_error_status_is_an_answer(harness, site):
    reply = await harness.output("http_request", url=site.serve("/", "no such item", status=404))
    assert (reply["status"], reply["body"]) == (404, "no such item")


async def test_it_asks_every_time(harness, site):
    harness.user.answer = lambda request: Decision(approved=True, remember=True)
    for _ in range(2):
        await harness.output("http_request", url=site.url)
    assert [request.remember.covers for request in harness.user.requests] == ["", ""]


async def test_headers_and_body_follow_a_redirect_only_within_the_site(harness, site, allow):
    allow("127.0.0.1", "site.test")
    site.redirect("/moved", f"http://site.test:{site.port}/elsewhere", status=307)
    url = site.redirect("/", "/moved", status=307)
    reply = await harness.output("http_request", url=url, method="PUT", body="private")
    assert [(request.target, request.body) for request in site.requests] == [("/", b"private"), ("/moved", b"private")]
    assert reply["status"] == 307
    assert "not followed" in reply["notice"]


@pytest.mark.parametrize("headers", [{"A": "1\r\nB: 2"}, {"A B": "1"}, {"Host": "other.test"}, {"content-length": "1"}])
async def test_a_header_cannot_reshape_the_request(harness, site, headers):
    assert (await harness.error("http_request", url=site.url, headers=headers)).kind is ErrorKind.INVALID_ARGUMENTS
    assert not site.requests


async def test_a_binary_body_is_described(harness, site):
    reply = await harness.output("http_request", url=site.serve("/", bytes(2000), "application/zip"))
    assert (reply["body"], reply["notice"]) == ("", "The body is not text (application/zip, 2.0 kB).")
