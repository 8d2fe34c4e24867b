"""Makes a built-in tool stricter, or switches it off."""

import asyncio
from functools import partial
from itertools import groupby

from aigo_desktop.permissions.risk import Risk
from aigo_desktop.tools.tool import Category, Tool
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.buttons import ComboBox
from aigo_desktop.ui.kit.labels import Label, set_tooltip
from aigo_desktop.ui.kit.layout import Stretch, add, row
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.kit.tasks import spawn
from aigo_desktop.ui.kit.theme import scaled
from aigo_desktop.ui.tool_look import CATEGORIES, HOW_OFTEN


class ToolsSection(Section):
    def __init__(self, host: Host) -> None:
        super().__init__(
            "Built-in tools", "A tool can be made to ask more often, or be switched off. It never asks less."
        )
        self._registry = host.app.registry
        self._settings = host.app.services.settings
        self._saving = asyncio.Lock()
        self.body.setSpacing(6)
        builtin = (tool for tool in self._registry.tools if tool.category is not Category.MCP)
        for category, tools in groupby(builtin, lambda tool: tool.category):
            add(self.body, 8 * bool(self.body.count()), Label(CATEGORIES[category][0], "caption"))
            for tool in tools:
                name = Label(tool.name)
                set_tooltip(name, tool.description)
                add(self.body, row(Stretch(name), self._level_picker(tool)))

    def _level_picker(self, tool: Tool) -> ComboBox:
        levels = [risk for risk in Risk if risk.at_least(tool.risk) is risk]
        current = levels.index(self._registry.risk_of(tool)) if self._registry.is_enabled(tool) else len(levels)
        picker = ComboBox([*(HOW_OFTEN[risk] for risk in levels), "Off"], current)
        picker.setAccessibleName(f"Permission for {tool.name}")
        picker.setFixedWidth(scaled(230))
        picker.currentIndexChanged.connect(lambda index: spawn(self._save(tool, [*levels, None][index])))
        return picker

    async def _save(self, tool: Tool, level: Risk | None) -> None:
        names = {tool.name, *tool.aliases}

        def stricter(risks: dict[str, str]) -> dict[str, str]:
            others = {name: risk for name, risk in risks.items() if name not in names}
            return others | {tool.name: level.value} if level and level is not tool.risk else others

        def disabled(tools: list[str]) -> list[str]:
            return [name for name in tools if name not in names] + [tool.name] * (level is None)

        async with self._saving:
            for key, change in (("tools.risk", stricter), ("tools.disabled", disabled)):
                await asyncio.to_thread(partial(self._settings.update, key, change))
