from tests.agent.conftest import chat, echoed

__all__ = ["chat", "echoed"]
