from contextlib import suppress

import gguf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aigo_desktop.models.gguf_file import Header, parts_of, read_header, template_uses_tools, title_of
from aigo_desktop.system.errors import AigoError
from tests.support.gguf_files import PLAIN_TEMPLATE, TOOL_TEMPLATE, write_gguf


@pytest.mark.parametrize(
    ("template", "tools"),
    [
        (TOOL_TEMPLATE, True),
        (PLAIN_TEMPLATE, False),
        (None, False),
        ([{"name": "default", "template": PLAIN_TEMPLATE}, {"name": "tool_use", "template": TOOL_TEMPLATE}], True),
    ],
)
def test_reads_the_window_and_tool_support(tmp_path, template, tools):
    assert read_header(write_gguf(tmp_path / "a.gguf", template)) == Header(4096, tools)


@pytest.mark.parametrize(
    ("template", "uses"),
    [
        ("{%- for tool in tools -%}{{ tool }}{%- endfor -%}", True),
        ("{% if tools is not none %}x{% endif %}", True),
        ("{{ 'You have no tools.' }} Use no tools.", False),
        ("{# {{ tools }} #}{{ messages }}", False),
        ("{{ message.tools }}{{ message['tools'] }}{{ builtin_tools }}", False),
    ],
)
def test_only_the_tools_variable_counts(template, uses):
    assert template_uses_tools(template) is uses


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "cannot be read"),
        (lambda path: path.mkdir(), "cannot be read"),
        (lambda path: path.write_text("<html>Sign in</html>"), "not a GGUF model"),
        (lambda path: write_gguf(path, architecture="clip"), "not a chat model"),
        (lambda path: write_gguf(path, describe=lambda w: w.add_pooling_type(gguf.PoolingType.MEAN)), "not a chat"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, make, message):
    make(path := tmp_path / "a.gguf")
    with pytest.raises(AigoError, match=rf"a\.gguf.*{message}"):
        read_header(path)


@given(cut=st.integers(0, 400), at=st.integers(0, 200), junk=st.binary(max_size=8))
def test_a_damaged_header_is_read_or_refused(tmp_path, cut, at, junk):
    whole = write_gguf(path := tmp_path / "a.gguf").read_bytes()
    path.write_bytes((whole[:at] + junk + whole[at + len(junk) :])[: len(whole) - cut])
    with suppress(AigoError):
        window = read_header(path).context_window
        assert window is None or window > 0


def test_split_models():
    assert parts_of("Q4/big-00002-of-00002.gguf") == ["Q4/big-00001-of-00002.gguf", "Q4/big-00002-of-00002.gguf"]
    assert title_of("Q4/big-1.5-00001-of-00002.gguf") == "big-1.5"
