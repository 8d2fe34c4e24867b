"""A speech model, recordings to transcribe, and a stand-in for the hub that speech models come from."""

import hashlib
import subprocess
import wave

from tests.support.programs import require_program

WORDS = "Please remember to buy milk and bread tomorrow morning."
COMMIT = "a" * 40


def built_model(folder):
    """Whisper tiny, made from its published weights."""
    from tests.support.speech_model import build_speech_model

    if not (folder / "whisper-tiny").exists():
        build_speech_model(str(folder / "whisper-tiny"))
    return folder / "whisper-tiny"


def speak(path, words=WORDS):
    subprocess.run([require_program("espeak-ng"), "-v", "en-us", "-s", "140", "-w", path, words], check=True)
    return path


def silence(path, seconds=1, rate=16_000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(2 * rate * seconds))
    return path


def serve_model(site, repository, files):
    """`files` holds each file's bytes by name."""
    siblings = [{"rfilename": name} for name in files]
    site.serve(f"/api/models/{repository}/revision/main", {"id": repository, "sha": COMMIT, "siblings": siblings})
    tree = [{"type": "file", "path": name, "size": len(data), "oid": COMMIT} for name, data in files.items()]
    site.serve(f"/api/models/{repository}/tree/{COMMIT}", tree)
    for name, data in files.items():
        etag = hashlib.sha256(data).hexdigest()
        site.serve(f"/{repository}/resolve/{COMMIT}/{name}", data, None, etag=etag, x_repo_commit=COMMIT)
