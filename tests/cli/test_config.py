import pytest

from aigo_desktop.cli import config
from aigo_desktop.cli.main import command_parser
from aigo_desktop.storage.settings import Settings
from aigo_desktop.storage.settings_store import KEYS, SettingsStore
from aigo_desktop.system.errors import AigoError
from tests.support.command import aigo


@pytest.fixture
def run(paths, capsys):
    async def command(*arguments):
        assert await config.run_alone(paths, command_parser("config").parse_args(arguments)) == 0
        return capsys.readouterr().out.removesuffix("\n")

    return command


@pytest.mark.parametrize(
    ("key", "written", "value"),
    [
        ("sandbox.python_path", "C:\\Program Files, old\\python.exe", "C:\\Program Files, old\\python.exe"),
        ("web.allowed_local_hosts", "nas.example, localhost:8080,", ["nas.example", "localhost:8080"]),
        ("web.allowed_local_hosts", "[::1]", ["[::1]"]),
        ("sandbox.read_only_folders", "", []),
        ("sandbox.read_only_folders", '["/a,b", "/c"]', ["/a,b", "/c"]),
        ("server.enabled", "on", True),
        ("chat.temperature", "0", 0),
        ("chat.temperature", "", None),
        ("chat.instructions", "123", "123"),
        ("tools.risk", '{"list_files": "high"}', {"list_files": "high"}),
        ("tools.disabled", "run_shell,notes__add", ["run_shell", "notes__add"]),
    ],
)
async def test_what_get_prints_set_takes_back(run, paths, key, written, value):
    await run("set", key, written)
    assert SettingsStore(paths).get(key) == value
    await run("set", key, await run("get", key))
    assert SettingsStore(paths).get(key) == value
    await run("reset", key)
    assert SettingsStore(paths).current == Settings()


@pytest.mark.parametrize(
    ("key", "written", "message"),
    [
        ("tools.disabled", "run_pyton", "Did you mean run_python"),
        ("tools.risk", "high", "not valid JSON"),
        ("tools.risk", "[1]", "write it as"),
        ("server.port", "eighty", "server.port.*integer"),
        ("python_path", "x", "sandbox.python_path"),
    ],
)
async def test_a_bad_value_is_explained_and_not_saved(run, paths, key, written, message):
    with pytest.raises(AigoError, match=message):
        await run("set", key, written)
    assert SettingsStore(paths).current == Settings()


async def test_list_shows_every_key(run):
    assert tuple(line.split()[0] for line in (await run("list")).splitlines()) == KEYS


def test_the_real_command_works_beside_a_damaged_database(paths):
    (paths.root / "conversations.db").write_text("damaged " * 100)
    assert aigo("config", "set", "models.speech_model", "tiny").returncode == 0
    assert aigo("config", "get", "models.speech_model").stdout == "tiny\n"
