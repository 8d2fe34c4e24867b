"""Options that several commands share."""

import argparse

PROVIDERS = ("local", "openai-compatible", "openai", "anthropic", "gemini")


def comma_separated(written: str) -> list[str]:
    return [item for part in written.split(",") if (item := part.strip())]


def add_folder_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder",
        action="append",
        default=[],
        dest="folders",
        type=not_blank,
        metavar="DIR",
        help="let file tools reach this folder; may be repeated, and the first is the working folder",
    )


def add_tools_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tools", action="extend", type=comma_separated, metavar="A,B", help="offer the model these tools only"
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model (the default one, unless given)")
    group.add_argument("--model", metavar="ID", help="a model's id, or the path of a .gguf file")
    group.add_argument("--base-url", metavar="URL", help="a server's address, up to /chat/completions or the like")
    group.add_argument("--provider", choices=PROVIDERS, metavar="NAME", help=f"one of {', '.join(PROVIDERS)}")


def not_blank(written: str) -> str:
    # An unset shell variable would otherwise permit the current folder, or listen on every address.
    if not written.strip():
        raise argparse.ArgumentTypeError("must not be empty")
    return written
