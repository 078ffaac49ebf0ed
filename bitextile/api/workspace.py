"""Making a workspace, and running its flows."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from bitextile.flows import launch
from bitextile.progress import note
from bitextile.workspace import new
from bitextile.workspace.estimate import Plan, estimate
from bitextile.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bitextile.flows.graphs.backtranslate import Backtranslated
    from bitextile.flows.serve import Serving
    from bitextile.refresh.publish import Refreshed


def init(folder: str | Path, *, example: bool = False) -> Path:
    """Make a workspace in `folder`, and return the path of its commented configuration.

    With `example`, it comes with sample texts in four languages, ready for `refresh`.

    >>> bitextile.init("demo", example=True).name
    'bitextile.toml'
    """
    return new.init(folder, example=example)


def plan(folder: str | Path = ".") -> Plan:
    """Tell what a refresh of the workspace in `folder` would mine, and how long it would take.

    Returns the `directions`, each with the reason `why` it is mined or with none, the `lines` of
    each language, and `embedding_seconds` and `search_seconds` here with an empty cache.

    >>> len(bitextile.plan("work").directions)
    6
    """
    return estimate(Workspace(folder))


def refresh(folder: str | Path = ".", *, accept: bool = False) -> "Refreshed":
    """Mine, check and split the sources of the workspace in `folder`, and publish what changed.

    With `accept`, publish even if the corpus shrinks or a source is gone. Returns the `folder` and
    the `manifest` of the newest version, and whether this run `published` it.

    >>> result = bitextile.refresh("work")  # Nothing has changed since the last one.
    >>> result.manifest.version, result.published
    ('v0001', False)
    """
    result = launch.refresh(folder, accept=accept)
    _note_unmined_languages(folder)
    return result


def backtranslate(folder: str | Path = ".") -> "Backtranslated":
    """Train translators on each other's output while they improve, and publish the best round.

    The options are under [backtranslate] in the configuration of the workspace in `folder`.
    Returns `loops`, the rounds of each language pair, and as `refreshed` the closing refresh.

    >>> loop = bitextile.backtranslate("en-de").loops[0]
    >>> list(loop.rounds[0])  # The baselines.
    ['en-de', 'de-en']
    """
    result = launch.backtranslate(folder)
    _note_unmined_languages(folder)
    return result


def serve(
    folder: str | Path = ".",
    *,
    host: str = "127.0.0.1",
    port: int = 4200,
    page_host: str = "127.0.0.1",
    page_port: int | None = None,
    ready: Callable[["Serving"], None] = lambda serving: None,
) -> None:
    """Run the dashboard, schedules and annotators' page of the workspace in `folder`.

    It must be called from the main thread, and runs until SIGINT or SIGTERM.

    Args:
        host, port: Where the dashboard listens. Port 0 is any that is free.
        page_host, page_port: Where the annotators' page listens, by default on the next port.
        ready: Called once all is up, with the `dashboard` and `page` addresses and the `schedule`.

    >>> bitextile.serve("work", port=0, ready=lambda serving: print(serving.dashboard))
    http://127.0.0.1:...
    """
    from bitextile.flows import serve as serving

    if page_port is None:
        page_port = port + 1 if port else 0
    serving.serve(folder, (host, port), (page_host, page_port), ready)


def _note_unmined_languages(folder: str | Path) -> None:
    sources = Workspace(folder).sources
    for lang in (lang for lang in sources.languages if lang in sources.texts and not lang.encoded):
        note(f"{lang} is not mined: the encoder cannot read its script.")
