"""Settings → Tools & Extensions → Python sandbox."""

import asyncio

from PySide6.QtGui import QShowEvent

from aigo_desktop.system.errors import AigoError
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.banner import Banner
from aigo_desktop.ui.kit.buttons import Button
from aigo_desktop.ui.kit.labels import Label
from aigo_desktop.ui.kit.layout import add
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.kit.tasks import spawn
from aigo_desktop.ui.python_setup import PythonSetup
from aigo_desktop.ui.settings.fields import NumberField, TextField


class SandboxSection(Section):
    def __init__(self, host: Host) -> None:
        super().__init__("Python sandbox", "Where a model's code and commands run, and what they can reach.")
        self._services = services = host.app.services
        settings = services.settings

        self._level = Banner("Checking how this computer confines code…")
        self._level_details = Label(role="small", wrap=True)
        add(self.body, self._level, self._level_details)
        self._level_details.hide()

        self._setup = PythonSetup(host, in_settings=True)
        self._setup.changed.connect(self._show_saved_python)
        self.add_row("Managed environment", self._setup)

        self._python = TextField(settings, "sandbox.python_path", "Found automatically", browse="file")
        self._python.saved.connect(self._setup.refresh)
        self._test = Button("Test", lambda: spawn(self._run_test(), self))
        add(self._python.controls, self._test)
        hint = "Python 3.9 or newer. Leave it empty for the managed environment, or else the Python on your PATH."
        self.add_row("Python interpreter path", self._python, hint)
        self._test_result = Banner()
        add(self.body, self._test_result)
        self._python.edit.textEdited.connect(lambda: self._test_result.say(""))

        self._folder = TextField(settings, "sandbox.folder", str(services.paths.default_sandbox), browse="folder")
        hint = "Code can read, change and delete everything in it. An absolute path, or empty for the default."
        self.add_row("Code execution sandbox folder", self._folder, hint)
        self.add_row(
            "Read-only folders",
            TextField(settings, "sandbox.read_only_folders", browse="folder"),
            "Compilers and tools that are installed outside the system's folders, separated by commas.",
        )
        memory = NumberField(settings, "sandbox.memory_limit_mb", "MB")
        self.add_row("Memory limit", memory, "For one call, with all that it starts.", beside=True)
        file_size = NumberField(settings, "sandbox.file_size_limit_mb", "MB")
        self.add_row("File size limit", file_size, "For each file that code writes. Not on Windows.", beside=True)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_saved_python()
        spawn(self._show_level(), self)

    def _show_saved_python(self) -> None:
        if not self._python.edit.isModified():
            self._python.edit.setText(self._services.settings.current.sandbox.python_path)

    async def _show_level(self) -> None:
        level = await self._services.sandbox.level()
        self._level.say(level.summary, "success" if level.confined else "warning")
        details = [*level.gaps, *(f"Not in use: {reason}." for reason in level.rejected)]
        self._level_details.setText("\n".join(details))
        self._level_details.setVisible(bool(details))

    async def _run_test(self) -> None:
        if not all(await asyncio.gather(self._python.commit(), self._folder.commit())):
            return
        self._test.setEnabled(False)
        self._test_result.say("Testing…")
        try:
            await self._services.sandbox.test_level()
            await self._show_level()
            python = await self._services.sandbox.test_python()
        except AigoError as error:
            self._test_result.say(str(error), "danger")
        else:
            packages = f", with {', '.join(python.packages)}" if python.packages else ""
            self._test_result.say(f"Python {python.version} works{packages}: {python.executable}", "success")
        self._test.setEnabled(True)
