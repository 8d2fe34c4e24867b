"""Talks to the default model through the real agent, with a scripted user."""

import asyncio

from aigo_desktop.conversation.messages import Message, Role, Text
from tests.support.harness import Harness


class Chat(Harness):
    async def send(self, text, *attachments):
        return await self._run(Message(Role.USER, [Text(text), *attachments]))

    async def retry(self):
        return await self._run(None)

    def start(self, text):
        return asyncio.create_task(self.send(text))

    def _run(self, message):
        return self.app.agent.run(self.conversation, self.session, self._listen, message)

    def _listen(self, event):
        self.events.append(event)
        self.on_event(event)

    def on_event(self, event):
        """Replace it to act at the moment of an event."""

    @property
    def history(self):
        """As stored."""
        return self.app.conversations.history(self.conversation.id)

    @property
    def calls(self):
        return [call for message in self.history for call in message.calls]

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]
