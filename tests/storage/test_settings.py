import codecs
import json
import threading
from pathlib import Path

import pytest

from aigo_desktop.storage.settings_store import KEYS, SettingError, SettingsStore
from aigo_desktop.storage.versioned_file import StorageError


@pytest.fixture
def settings(paths):
    return SettingsStore(paths)


@pytest.fixture
def file(paths):
    return paths.root / "settings.json"


def test_only_what_was_changed_is_saved_so_that_new_defaults_arrive(settings, file):
    settings.set("chat.max_steps", "7")
    assert json.loads(file.read_text()) == {"version": 1, "chat": {"max_steps": 7}}


def test_every_setting_takes_its_own_value_back(settings):
    before = settings.current
    for key in KEYS:
        settings.set(key, settings.get(key))
    assert settings.current == before


def test_a_change_by_another_process_is_seen_at_once(settings, paths):
    for steps in (5, 6, 7):
        SettingsStore(paths).set("chat.max_steps", steps)
        assert settings.current.chat.max_steps == steps


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("chat.temperature", "hot", "chat.temperature.*number"),
        ("chat.temperature", "nan", "finite"),
        ("server.port", 70000, "65535"),
        ("tools.risk", {"run_python": "low"}, "medium"),
        ("sandbox.folder", "relative", "absolute"),
        ("sandbox.folder", "~", "whole home folder"),
        ("sandbox.folder", Path.home().anchor, "whole home folder"),
        ("sandbox.nothing", "1", "no setting.*sandbox.python_path"),
    ],
)
def test_a_refused_value_names_the_cause_and_saves_nothing(settings, file, key, value, message):
    with pytest.raises(SettingError, match=message):
        settings.set(key, value)
    assert not file.exists()


@pytest.mark.parametrize("relative", [".", "..", "logs"])
def test_the_sandbox_cannot_take_in_the_app_s_data(settings, paths, relative):
    with pytest.raises(SettingError, match=r"own data|home folder"):
        settings.set("sandbox.folder", str(paths.root / relative))


def test_keys_of_a_later_release_are_kept(file, paths):
    file.write_text('{"version": 1, "chat": {"novel": 1}, "voice": {"on": true}}')
    SettingsStore(paths).set("chat.max_steps", 3)
    assert json.loads(file.read_text()) == {"version": 1, "chat": {"novel": 1, "max_steps": 3}, "voice": {"on": True}}


def test_a_file_saved_by_notepad_reads_the_same(file, paths):
    file.write_bytes(codecs.BOM_UTF8 + '{\r\n"chat": {"instructions": "Grüße"}\r\n}'.encode())
    assert SettingsStore(paths).get("chat.instructions") == "Grüße"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"chat": {"max_st',
        b"[]",
        b"\xff\xfe\x00",
        b'{"chat": 5}',
        b'{"chat": {"max_steps": 0}}',
        b'{"version": 2}',
    ],
)
def test_an_unusable_file_is_reported_and_never_overwritten(settings, file, paths, content):
    file.write_bytes(content)
    for attempt in (lambda: SettingsStore(paths), lambda: settings.current, lambda: settings.set("server.port", 1)):
        with pytest.raises(StorageError, match=r"settings\.json"):
            attempt()
    assert file.read_bytes() == content


def test_a_repaired_file_is_used_without_a_restart(settings, file):
    file.write_text("{")
    with pytest.raises(StorageError):
        settings.get("server.port")
    file.write_text('{"server": {"port": 9}}')
    assert settings.get("server.port") == 9


def test_a_save_outlasts_a_reader_that_holds_the_file(settings, paths):
    """Only Windows makes the save wait."""
    settings.set("chat.max_steps", 3)
    with (paths.root / "settings.json").open() as reader:
        threading.Timer(0.1, reader.close).start()
        settings.set("chat.max_steps", 4)
    assert SettingsStore(paths).get("chat.max_steps") == 4
