"""Runs the submitted code under the guard, as if it were a script, and reports how it failed."""

# ruff: noqa: PTH103, PTH107, PTH110, PTH118, PTH123

from __future__ import annotations

import os
import sys

from aigo_desktop.sandbox.inside.guard import SCRIPT, Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from traceback import TracebackException
    from typing import Any

CHART_BACKEND = "aigo_charts"
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".webp", ".gif")
_MAX_MESSAGE = 2000


def main(request: dict[str, Any], boot: str, payload: bytes, namespace: dict[str, Any] | None) -> None:
    """`namespace` is given in a multiprocessing worker, which loads the script again to find its functions."""
    if request["user_site"]:
        sys.modules["site"].addsitedir(request["user_site"])
    # Last, so that a stray csv.py or random.py from an earlier run replaces nothing.
    sys.path[:] = [*filter(None, sys.path), request["start"]]
    guard = Guard(request["readable"], request["sandbox"], request["writable"], request["inputs"])
    _offer_chart_backend(guard)
    guard.install()
    if namespace is not None:
        exec(compile(request["code"], SCRIPT, "exec", dont_inherit=True), namespace)
        return
    script = sys.modules["__main__"] = type(sys)("__main__")
    script.__file__ = sys.argv[0] = os.path.join(request["start"], "script.py")
    _prepare_for_multiprocessing(request, boot, payload)
    compiled = None
    try:
        compiled = compile(request["code"], SCRIPT, "exec", dont_inherit=True)
        exec(compiled, script.__dict__)
    except SystemExit:
        raise
    except BaseException as error:
        _report(error, request, started=compiled is not None)
        sys.exit(1)


def _offer_chart_backend(guard: Guard) -> None:
    """There is no screen, so `plt.show()` saves the charts, unless the code has just saved one itself."""

    def show(**_: object) -> None:
        pyplot = sys.modules["matplotlib.pyplot"]
        if not guard.last_written.lower().endswith(_PICTURES):
            for figure in pyplot.get_fignums():
                number = 1
                while os.path.exists(name := f"figure-{number}.png"):
                    number += 1
                pyplot.figure(figure).savefig(name, bbox_inches="tight")
        guard.last_written = ""
        pyplot.close("all")

    def on_first_use(name: str) -> Any:
        if name != "FigureCanvas":
            raise AttributeError(name)
        return __import__("matplotlib.backends.backend_agg", fromlist=["*"]).FigureCanvasAgg

    backend = sys.modules[CHART_BACKEND] = type(sys)(CHART_BACKEND)
    backend.__dict__.update(show=show, __getattr__=on_first_use)


def _prepare_for_multiprocessing(request: dict[str, Any], boot: str, payload: bytes) -> None:
    """A spawned worker imports the main module by name, so one is written once multiprocessing is imported."""

    class OnImport:
        @staticmethod
        def find_spec(name: str, *_: object) -> None:
            if name != "multiprocessing":
                return
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not watcher]
            import atexit
            from importlib.machinery import ModuleSpec

            module = f"aigo_main_{os.urandom(8).hex()}"
            path = os.path.join(request["temp"], module + ".py")
            os.makedirs(request["temp"], exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.write(f"exec({boot!r}, {{'payload': {payload!r}, 'namespace': globals()}})")
            atexit.register(lambda: os.remove(path) if os.path.exists(path) else None)
            sys.path.append(request["temp"])
            sys.modules["__main__"].__spec__ = ModuleSpec(module, None)
            if sys.version_info >= (3, 14) and sys.platform == "linux":
                # Without it, workers are spawned; with it, they come through a socket, which Landlock denies.
                __import__("socket").__dict__.pop("CMSG_LEN", None)

    watcher: Any = OnImport
    sys.meta_path.insert(0, watcher)


def _report(error: BaseException, request: dict[str, Any], started: bool) -> None:
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    sys.path[:] = [folder for folder in sys.path if folder != request["start"]]
    import linecache
    import traceback

    code = request["code"]
    lines = [line + "\n" for line in code.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    linecache.cache[SCRIPT] = (len(code), None, lines, SCRIPT)
    shown = traceback.TracebackException.from_exception(error)
    _hide_our_frames(shown)
    print("".join(shown.format()), end="", file=sys.__stderr__)

    own_lines = [frame.lineno for frame in shown.stack if frame.filename == SCRIPT]
    refusal = _refusal_behind(error)
    cause = refusal or error
    report = {
        "started": started,
        "refused": refusal is not None,
        "types": [kind.__name__ for kind in type(cause).__mro__],
        "message": (cause.msg if isinstance(cause, SyntaxError) else str(cause))[:_MAX_MESSAGE],
        "line": own_lines[-1] if own_lines else getattr(error, "lineno", None),
        "errno": cause.errno if isinstance(cause, OSError) else None,
        "module": cause.name if isinstance(cause, ModuleNotFoundError) else None,
    }
    import json

    try:
        os.makedirs(request["temp"], exist_ok=True)
        with open(request["report"], "w", encoding="utf-8") as file:
            json.dump(report, file)
    except OSError:
        pass  # the traceback and the exit code still tell the story


def _hide_our_frames(shown: TracebackException) -> None:
    shown.stack[:] = [frame for frame in shown.stack if frame.filename != "<sandbox>"]
    for other in (shown.__cause__, shown.__context__, *(getattr(shown, "exceptions", None) or ())):
        if other:
            _hide_our_frames(other)


def _refusal_behind(error: BaseException | None) -> BaseException | None:
    """Libraries wrap the guard's errors in their own."""
    seen = set()
    while error and id(error) not in seen:
        if getattr(error, "refused_by_sandbox", False):
            return error
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None
