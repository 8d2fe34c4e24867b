import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.conversation.results import ToolResult
from aigo_desktop.permissions.provenance import Provenance


def after(text):
    provenance = Provenance()
    provenance.note_user_text(text)
    return provenance


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("see example.com.", "https://example.com/"),
        ("(Example.com/a/), thanks", "https://www.example.com/a"),
        ("https://www.example.com/a#top", "https://example.com/a#bottom"),
        ("[x](https://example.com/Otter_(animal))", "https://example.com/Otter_(animal)"),
        ("https://example.com/docs를 읽어줘", "https://example.com/docs"),
        ("https://example.com/수달", "https://example.com/%EC%88%98%EB%8B%AC"),
        ('<a href="https://example.com/?a=1&amp;b=2">', "https://example.com/?a=1&b=2"),
    ],
)
def test_the_same_address_in_another_spelling_is_known(text, url):
    assert after(text).has_seen(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/page?q=1&d=private",
        "https://example.com/page?q=",
        "https://example.com/pa",
        "https://example.com/PaGe?q=1",
        "https://example.com/p%61ge?q=1",
        "https://private.example.com/page?q=1",
        "https://private@example.com/page?q=1",
        "https://example.com:1234/page?q=1",
        "https://ample.com/page?q=1",
    ],
)
def test_any_change_that_could_carry_data_is_unknown(url):
    assert not after("Read https://example.com/page?q=1 please").has_seen(url)


@given(st.text("abcXYZ019-_=&?/%", min_size=1).filter(lambda added: added != "/"))
def test_nothing_can_be_added_to_a_known_address(added):
    assert not after("https://example.com/page and more").has_seen(f"https://example.com/page{added}")


def test_only_searches_and_pages_vouch_for_an_address():
    provenance, url = Provenance(), "https://example.com/?d=private"
    provenance.note_result(ToolResult("read_file", {"content": url}), private=True)
    echo = {"title": url, "snippet": url, "url": "https://example.org"}
    provenance.note_result(ToolResult("web_search", {"results": [echo]}), private=False)
    assert provenance.holds_private_data
    assert provenance.has_seen("https://example.org")
    assert not provenance.has_seen(url)


def test_a_read_that_failed_brings_no_private_data():
    provenance = Provenance()
    provenance.note_result(ToolResult("read_file"), private=True)
    assert not provenance.holds_private_data
