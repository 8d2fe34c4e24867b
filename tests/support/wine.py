"""A pytest plug-in for packaging/wine.sh, which skips a test as soon as it needs what Wine only pretends to do."""

import pytest

PRETENDED = ("os.symlink", "pathlib.Path.symlink_to", "psutil.Process.net_connections")
LOST_RESET = "under Wine, a reader is not always told that the process at the other end was killed"
BEYOND_WINE = {
    "test_every_route_answers_as_described_and_never_with_a_5xx": "thousands of requests take too long under Wine",
    "test_the_certificate_is_checked_against_the_name": "Wine accepts a certificate whose issuer it cannot find",
    "test_a_wrong_or_damaged_model_names_the_setting": "the speech engine's OpenMP needs a call that Wine lacks",
    "test_a_crash_is_reported_and_the_next_request_restarts_it": LOST_RESET,
    "test_unloading_during_a_reply_is_not_retried": LOST_RESET,
    "test_a_run_works_in_its_own_folder_which_its_details_show": "Wine lacks the shell's way to the Recycle Bin",
    "test_messages_as_anthropic_reads_them": "Anthropic's client sets a socket option that Wine lacks",
}


def pytest_runtest_setup(item):
    if reason := BEYOND_WINE.get(item.originalname):
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def _skip_the_pretended(tmp_path, monkeypatch):
    """After `tmp_path`, because pytest makes a link of its own to it."""
    for name in PRETENDED:
        monkeypatch.setattr(name, lambda *_, name=name, **__: pytest.skip(f"{name} does nothing under Wine"))
