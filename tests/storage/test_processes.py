"""The window, `aigo run` and `aigo serve` may all use one data folder at once."""

import subprocess
import sys
from contextlib import closing

from aigo_desktop.server.token import ApiToken
from aigo_desktop.storage.activity import ActivityLog
from aigo_desktop.storage.conversations import ConversationStore
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings_store import SettingsStore

ROUNDS = 15
PRELUDE = """
import sys
from aigo_desktop.conversation.messages import Conversation, Message, Role, Text
from aigo_desktop.server.token import ApiToken
from aigo_desktop.storage.activity import ActivityEntry, ActivityLog
from aigo_desktop.storage.conversations import ConversationStore
from aigo_desktop.storage.paths import DataPaths
from aigo_desktop.storage.secrets import Secrets
from aigo_desktop.storage.settings_store import SettingsStore

name = sys.argv[1]
print("ready", flush=True)
input()
paths = DataPaths.locate()
store = ConversationStore(paths)
store.save(Conversation(name))
"""
WRITER = f"""{PRELUDE}
print(ApiToken(paths).current())
activity, settings, secrets = ActivityLog(paths), SettingsStore(paths), Secrets(paths)
for number in range({ROUNDS}):
    store.append(name, Message(Role.USER, [Text(str(number))]))
    activity.record(ActivityEntry(0, "run", name, "calculator", "", ""))
    settings.update("models.local_files", lambda files: [*files, f"{{name}}{{number}}"])
    secrets.set(name, str(number))
"""
ENDLESS_WRITER = f"""{PRELUDE}
while True:
    store.append(name, message := Message(Role.USER, [Text("word " * 2000)]))
    print(message.id, flush=True)
"""


def released_together(script, names):
    command = [sys.executable, "-c", script]
    children = [
        subprocess.Popen([*command, n], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for n in names
    ]
    assert all(child.stdout.readline() == "ready\n" for child in children)
    for child in children:
        print(file=child.stdin, flush=True)
    return children


def test_first_starts_at_the_same_moment_lose_no_write(paths):
    names = ["a", "b", "c"]
    children = released_together(WRITER, names)
    assert {child.communicate()[0].strip() for child in children} == {ApiToken(paths).current()}
    assert [child.returncode for child in children] == [0, 0, 0]
    with closing(ConversationStore(paths)) as store, closing(ActivityLog(paths)) as activity:
        for name in names:
            assert [message.text for message in store.history(name)] == [str(number) for number in range(ROUNDS)]
            assert Secrets(paths).get(name) == str(ROUNDS - 1)
        assert len(activity.latest()) == len(set(SettingsStore(paths).get("models.local_files"))) == 3 * ROUNDS


def test_a_hard_kill_loses_no_saved_message_and_leaves_no_lock(paths):
    (child,) = released_together(ENDLESS_WRITER, ["a"])
    saved = [int(child.stdout.readline()) for _ in range(20)]
    child.kill()
    child.communicate()
    with closing(ConversationStore(paths)) as store:
        history = store.history("a")
        assert [message.id for message in history[:20]] == saved
        assert {message.text for message in history} == {"word " * 2000}
        store.set_deleted("a", True)
