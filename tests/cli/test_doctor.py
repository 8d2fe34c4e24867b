import json
import sqlite3
import sys
from contextlib import closing

from aigo_desktop.diagnostics import CHECKS, Check, Verdict
from aigo_desktop.storage.activity import ActivityEntry
from tests.support.command import aigo

CHECK = {check.name: check for check in CHECKS}


def test_a_fresh_installation_has_warnings_but_no_problem(app):
    app.services.settings.set("sandbox.python_path", sys.executable)
    done = aigo("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], list(report["checks"])) == (0, True, list(CHECK))
    statuses = {name: report["checks"][name]["status"] for name in ("model", "interpreter", "keyring", "storage")}
    assert statuses == {"model": "warning", "interpreter": "ok", "keyring": "warning", "storage": "ok"}
    assert (report["sandbox_level"] == "none") == (report["checks"]["sandbox"]["status"] == "warning")


def test_what_is_broken_is_named_with_the_way_out(app, folder):
    app.services.settings.set("sandbox.python_path", str(folder / "no python"))
    app.services.settings.set("mcp.config_path", str(folder / "missing.json"))
    done = aigo("doctor")
    problems = {line.split()[1]: line for line in done.stdout.splitlines() if line.startswith("problem")}
    assert (done.returncode, list(problems)) == (1, ["interpreter", "mcp"])
    assert "sandbox.python_path" in problems["interpreter"] and "missing.json" in problems["mcp"]


def test_it_still_answers_when_the_app_cannot_start(paths):
    (paths.root / "settings.json").write_text("{")
    done = aigo("doctor", "--json")
    assert (done.returncode, "settings.json" in json.loads(done.stdout)["checks"]["storage"]["detail"]) == (1, True)


async def test_a_server_s_address_and_key_are_really_tried(app, model_server, paths):
    model_server.use_in(paths)
    assert (await CHECK["model"].run(app)).verdict is Verdict.OK
    app.services.settings.set("models.default", "test/gone")
    assert "does not list gone" in (await CHECK["model"].run(app)).detail
    model_server.api_key = "made-up-key"
    finding = await CHECK["model"].run(app)
    assert (finding.verdict, "key" in finding.detail) == (Verdict.PROBLEM, True)


async def test_damage_deep_in_a_database_is_found(app, paths):
    app.activity.record(ActivityEntry(0, "chat", "c", "calculator", "{}", ""))
    app.activity.close()
    with closing(sqlite3.connect(file := paths.root / "activity.db")) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'activity'").fetchone()
    with open(file, "r+b") as data:
        data.seek((page - 1) * 4096)
        data.write(b"\xff" * 100)
    finding = await CHECK["storage"].run(app)
    assert (finding.verdict, "activity.db is damaged" in finding.detail) == (Verdict.PROBLEM, True)


async def test_a_check_that_crashes_is_a_finding_and_shows_no_key(app):
    async def crash(_):
        raise RuntimeError("Bearer made-up-123")

    finding = await Check("sample", "Sample", crash).run(app)
    assert (finding.verdict, "RuntimeError: Bearer [hidden]" in finding.detail) == (Verdict.PROBLEM, True)
