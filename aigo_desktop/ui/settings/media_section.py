"""Settings for the models that draw and that transcribe."""

import re
from functools import partial

from aigo_desktop.models.images import CLOUD_PREFIX
from aigo_desktop.models.speech import SPEECH_MODELS
from aigo_desktop.storage.settings_store import SettingsStore
from aigo_desktop.system.wording import readable_size
from aigo_desktop.ui.host import Host
from aigo_desktop.ui.kit.buttons import Button, ComboBox, Menu
from aigo_desktop.ui.kit.dialogs import pick_folder
from aigo_desktop.ui.kit.layout import add
from aigo_desktop.ui.kit.pages import Section
from aigo_desktop.ui.kit.tasks import spawn
from aigo_desktop.ui.settings.fields import Field, TextField

# Providers list their models without saying what each makes.
_DRAWS = re.compile("image|flux|diffusion|sdxl", re.IGNORECASE)


class MediaSection(Section):
    def __init__(self, host: Host) -> None:
        super().__init__("Pictures and speech")
        settings = host.app.services.settings
        self.add_row(
            "Default Image Model",
            _ImageModelField(settings),
            "Every picture is drawn by this model: one from a connected provider, or a model file on this computer.",
        )
        self.add_row(
            "sd-server path",
            TextField(settings, "models.sd_server_path", "Found automatically if installed", browse="file"),
            "The program from stable-diffusion.cpp that runs a model file. A provider's model does not need it.",
        )
        self.add_row(
            "Speech model",
            _SpeechModelField(settings),
            "Transcribes on this computer. Larger is slower and more accurate. You are asked before it is downloaded.",
        )


class _ImageModelField(TextField):
    def __init__(self, settings: SettingsStore) -> None:
        super().__init__(settings, "models.default_image_model", "cloud:provider/model, or a file", browse="file")
        self._settings = settings
        self._cloud = Button("Provider…", self._offer_cloud_models)
        add(self.controls, self._cloud)

    def _offer_cloud_models(self) -> None:
        menu = Menu(self)
        for provider_id, provider in self._settings.current.models.providers.items():
            if provider.kind != "anthropic":
                prefix = f"{CLOUD_PREFIX}{provider_id}/"
                menu.add(provider.name)
                for model in filter(_DRAWS.search, provider.models):
                    menu.add(model, partial(self._choose, prefix + model))
                menu.add("Type a model's name…", partial(self._start_typing, prefix))
        if menu.isEmpty():
            menu.add("First connect a provider that makes pictures")
        menu.popup_under(self._cloud)

    async def _choose(self, model: str) -> None:
        self.edit.setText(model)
        await self.commit()

    def _start_typing(self, prefix: str) -> None:
        self.edit.setFocus()
        self.edit.setText(prefix)


class _SpeechModelField(Field):
    def __init__(self, settings: SettingsStore) -> None:
        self._box = ComboBox([])
        super().__init__(self._box, lambda model: settings.set("models.speech_model", model))
        self._box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for name, download in SPEECH_MODELS.items():
            self._box.addItem(f"Whisper {name} ({readable_size(download.size)})", name)
        self._select(settings.current.models.speech_model)
        self._box.currentIndexChanged.connect(lambda: spawn(self.save(self._box.currentData())))
        add(self.controls, Button("Use a folder…", self._browse))

    def _select(self, model: str) -> None:
        if self._box.findData(model) < 0:
            self._box.addItem(model, model)
        self._box.setCurrentIndex(self._box.findData(model))

    async def _browse(self) -> None:
        if folder := await pick_folder(self, "A faster-whisper model folder"):
            self._select(str(folder))
