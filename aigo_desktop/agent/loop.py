"""The loop between a model and its tools."""

from aigo_desktop.agent.executor import Executor
from aigo_desktop.conversation.events import Listener, Outcome
from aigo_desktop.conversation.messages import Conversation, Message
from aigo_desktop.models.directory import ModelDirectory
from aigo_desktop.storage.conversations import ConversationStore
from aigo_desktop.tools.call import Session
from aigo_desktop.tools.registry import Registry
from aigo_desktop.tools.services import Services


class Agent:
    def __init__(
        self,
        conversations: ConversationStore,
        models: ModelDirectory,
        registry: Registry,
        executor: Executor,
        services: Services,
    ) -> None:
        self._conversations = conversations
        self._models = models
        self._registry = registry
        self._executor = executor
        self._services = services

    async def run(
        self, conversation: Conversation, session: Session, listener: Listener, message: Message | None = None
    ) -> Outcome:
        """Saves the user's message, if any, then steps until the model answers. Cancel the task to stop it.

        With no message it continues from the stored history, which is what Retry, Continue and Regenerate do.
        """
        raise NotImplementedError

    async def warm_up(self, conversation: Conversation, session: Session) -> None:
        """Has a local model read the prompt's prefix while the user types. Never raises; may be cancelled."""
