"""How much a tool can do, and so how often it asks."""

from enum import StrEnum


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    def at_least(self, other: "Risk") -> "Risk":
        return max(self, other, key=list(Risk).index)
