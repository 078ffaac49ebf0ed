"""The options of the `select` flow."""

from pydantic import Field

from bitextile.tasks.select.choose import Choice


class SelectOptions(Choice):
    directions: tuple[str, ...] = ()
    """Each gets a batch. By default one does: from the first language with text to the neediest."""
    review: bool = False
    """Choose pairs to judge, in place of sentences to translate."""
    annotator: str | None = None
    """Who gets the batches."""
    domain: str | None = None
    """A domain whose n-grams are the ones to cover."""
    sample: str | None = None
    """Or a file of such text."""
    models: tuple[str, ...] = ()
    """Translators for the methods that need them. By default, the last loop's in rounds/."""
    drafts: bool = False
    """Show the first translator's draft."""
    max_open: int = Field(5, ge=1)
    """A direction with this many unfinished batches gets no more."""
    url: str | None = None
    """Where annotators reach the page, if not where `serve` listens."""
