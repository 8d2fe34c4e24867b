"""Recognises files that probably hold a password or key, by their names alone."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import PurePath

_SECRET_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".oci", ".password-store", "keychains"})
_SECRET_PAIRS = frozenset({(".config", "gcloud"), ("roaming", "gcloud"), (".config", "gh"), (".docker", "config.json")})
_SECRET_NAME = re.compile(
    r"""\.env(\.(?!(example|sample|template|dist)$).*)? | .*\.env | \.envrc
      | id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*
      | .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)
      | [._]netrc | \.(npmrc|pypirc|pgpass|git-credentials|htpasswd|s3cfg|boto|vault-token)
      | (.*[._-])?credentials(\.(json|toml|ini|ya?ml|csv))? | secrets?\.(json|toml|ya?ml)
      | service[_-]?account.*\.json | client_secret.*\.json | logins\.json | key4\.db | login\ data | wallet\.dat""",
    re.VERBOSE | re.DOTALL,
)


def looks_secret(path: PurePath) -> bool:
    return bool(secret_names_in(path.parent, [path.name]))


def secret_names_in(folder: PurePath, names: Iterable[str]) -> set[str]:
    """For a whole folder at once, which is far quicker than asking about each path."""
    parts = [_plain(part) for part in folder.parts]
    if not _SECRET_FOLDERS.isdisjoint(parts) or not _SECRET_PAIRS.isdisjoint(pairwise(parts)):
        return set(names)
    known = _SECRET_FOLDERS | {name for parent, name in _SECRET_PAIRS if [parent] == parts[-1:]}
    return {name for name in names if (plain := _plain(name)) in known or _SECRET_NAME.fullmatch(plain)}


def _plain(name: str) -> str:
    # Windows ignores trailing dots and spaces, and `name:stream` is still that file.
    return name.lower().partition(":")[0].rstrip(". ")
