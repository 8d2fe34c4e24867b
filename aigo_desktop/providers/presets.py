"""Providers that can be connected by name."""

from dataclasses import dataclass

from aigo_desktop.storage.settings import ProviderKind


@dataclass(frozen=True)
class Preset:
    id: str
    name: str
    kind: ProviderKind
    base_url: str
    key_url: str = ""
    """Where the user gets a key. A server of their own has none."""

    @property
    def needs_key(self) -> bool:
        return bool(self.key_url)


_COMPATIBLE: ProviderKind = "openai-compatible"

PRESETS = (
    Preset("openai", "OpenAI", "openai", "https://api.openai.com/v1", "https://platform.openai.com/api-keys"),
    Preset(
        "anthropic",
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com/v1",
        "https://platform.claude.com/settings/keys",
    ),
    Preset(
        "gemini",
        "Google Gemini",
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        "https://aistudio.google.com/apikey",
    ),
    Preset("ollama", "Ollama", _COMPATIBLE, "http://localhost:11434/v1"),
    Preset("lm-studio", "LM Studio", _COMPATIBLE, "http://localhost:1234/v1"),
    Preset("llama-cpp", "llama.cpp", _COMPATIBLE, "http://localhost:8080/v1"),
    Preset("vllm", "vLLM", _COMPATIBLE, "http://localhost:8000/v1"),
    Preset("openrouter", "OpenRouter", _COMPATIBLE, "https://openrouter.ai/api/v1", "https://openrouter.ai/keys"),
    Preset("mistral", "Mistral", _COMPATIBLE, "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys"),
    Preset("groq", "Groq", _COMPATIBLE, "https://api.groq.com/openai/v1", "https://console.groq.com/keys"),
    Preset("deepseek", "DeepSeek", _COMPATIBLE, "https://api.deepseek.com", "https://platform.deepseek.com/api_keys"),
)
