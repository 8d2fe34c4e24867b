import pytest

from aigo_desktop.models.servers import checked_base_url
from aigo_desktop.storage.settings import ProviderSettings
from aigo_desktop.system.errors import AigoError
from tests.support.gguf_files import PLAIN_TEMPLATE, write_gguf
from tests.support.harness import until
from tests.support.model_server import MODEL, ModelServer


async def save(app, url, key="", name="Mine"):
    return await app.models.servers.save(ProviderSettings(name=name, base_url=url, models=[MODEL]), key)


async def key_sent_for(app, name):
    return await app.models.servers.key(name.partition("/")[0])


async def test_with_no_model_the_error_says_how_to_get_one(app):
    assert (app.models.default(), await app.models.from_flags(None, None, None)) == ("", "")
    with pytest.raises(AigoError, match="aigo models pull"):
        await app.models.connect("")


async def test_a_base_url_alone_uses_the_first_model_and_saves_nothing(app, model_server, monkeypatch):
    monkeypatch.setenv("AIGO_API_KEY", " made-up\n")
    model_server.api_key = "made-up"
    name = await app.models.from_flags(None, model_server.url, None)
    connection = await app.models.connect(name)
    assert (connection.info.id, connection.info.context_window, connection.small) == (MODEL, 128_000, False)
    assert [choice.name for choice in app.models.choices()] == [name]
    assert app.services.settings.current.models.providers == {}


async def test_a_server_with_no_list_works_when_the_model_is_named(app, model_server):
    url = model_server.url.replace("/v1", "/other")
    with pytest.raises(AigoError, match="--model"):
        await app.models.from_flags(None, url, None)
    assert (await app.models.connect(await app.models.from_flags("org/m.gguf", url, None))).info.id == "org/m.gguf"


async def test_a_stored_key_goes_only_to_its_own_address(app, model_server):
    await save(app, model_server.url, "stored-key")
    with ModelServer() as other:
        assert await key_sent_for(app, await app.models.from_flags("m", other.url, None)) == ""
    assert await key_sent_for(app, await app.models.from_flags("m", f"{model_server.url}/", None)) == "stored-key"


async def test_the_environment_key_goes_to_one_server(app, model_server, monkeypatch):
    monkeypatch.setenv("AIGO_API_KEY", "from-environment")
    first, second = await save(app, model_server.url), await save(app, model_server.url)
    await app.models.from_flags(f"{second}/{MODEL}", None, None)
    assert [await app.models.servers.key(each) for each in (first, second)] == ["", "from-environment"]


async def test_removing_a_server_removes_its_key(app, model_server):
    server_id = await save(app, model_server.url, "stored-key", name="Local")
    assert server_id == "local-2"
    await app.models.servers.remove(server_id)
    assert app.services.secrets.get(f"provider:{server_id}") == ""
    with pytest.raises(AigoError, match="no longer connected"):
        await app.models.connect(f"{server_id}/{MODEL}")


async def test_refreshing_keeps_the_providers_word_on_tools(app, model_server):
    server_id = await save(app, model_server.url)
    listed = [{"id": "a", "supported_parameters": ["tools"]}, {"id": "b", "supported_parameters": []}, {"id": "c"}]
    model_server.pages["/v1/models"] = {"data": listed}
    await app.models.servers.refresh(server_id)
    assert {each.label: each.supports_tools for each in app.models.choices()} == {"a": True, "b": False, "c": None}


async def test_the_users_context_window_wins(app, model_server):
    await app.models.servers.save(ProviderSettings(name="S", base_url=model_server.url, context_window=2048), "")
    assert (await app.models.connect(f"s/{MODEL}")).info.context_window == 2048


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("nothing", None, None), "aigo models list"),
        (("gemma-4-e4b", None, None), "aigo models pull gemma-4-e4b"),
        (("gone.gguf", None, None), "gone.gguf cannot be read"),
        ((MODEL, None, None), f"mine/{MODEL}, mine-2/{MODEL}"),
        ((None, None, "local"), "no model on this computer"),
        ((None, "http://localhost:1", "local"), "no --base-url"),
        (("m", None, "openai-compatible"), "needs --base-url"),
        ((None, None, "anthropic"), "needs --model"),
    ],
)
async def test_flags_that_name_no_model(app, model_server, flags, message):
    await save(app, model_server.url)
    await save(app, model_server.url)
    with pytest.raises(AigoError, match=message):
        await app.models.from_flags(*flags)


async def test_a_file_on_the_command_line_is_a_choice_until_the_app_quits(app, tmp_path, monkeypatch):
    path = write_gguf(tmp_path / "Büro Daten" / "plain.gguf", PLAIN_TEMPLATE)
    monkeypatch.chdir(path.parent)
    assert await app.models.from_flags("plain.gguf", None, None) == f"local/{path}"
    assert [(choice.label, choice.supports_tools) for choice in app.models.choices()] == [("plain", False)]
    assert app.services.settings.current.models.local_files == []


async def test_tool_support_of_a_stored_file_follows_without_being_asked_for(app, tmp_path):
    app.services.settings.set("models.local_files", [str(write_gguf(tmp_path / "a.gguf", PLAIN_TEMPLATE))])
    seen = [app.models.choices()[0].supports_tools]
    app.models.on_change.append(lambda: seen.append(app.models.choices()[0].supports_tools))
    await until(lambda: seen == [None, False])


async def test_a_missing_default_file_does_not_hand_over_to_a_server(app, model_server, tmp_path):
    await save(app, model_server.url)
    model = await app.models.library.add(write_gguf(tmp_path / "a.gguf"))
    await app.models.set_default(f"local/{model.id}")
    model.path.unlink()
    with pytest.raises(AigoError, match="connect its drive"):
        await app.models.connect("")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" http://localhost:11434/v1/ ", "http://localhost:11434/v1"),
        ("localhost:1234/v1/chat/completions", "http://localhost:1234/v1"),
        ("models.example/openai/v1", "https://models.example/openai/v1"),
        ("HTTP://[::1]:8080", "http://[::1]:8080"),
    ],
)
def test_addresses_as_people_type_them(typed, url):
    assert checked_base_url(typed) == url


@pytest.mark.parametrize("typed", ["", "ftp://a.example", "http://a b", "http://a:port", "http://me:pw@a.example"])
def test_other_addresses_are_refused(typed):
    with pytest.raises(AigoError, match="address"):
        checked_base_url(typed)
