"""Aligned groups of sentences from documents that translate each other."""

import numpy as np
import polars as pl

from bitextile.errors import InputError
from bitextile.progress import progress, unseen
from bitextile.refresh.collection import Both, Collection
from bitextile.tasks.align import links
from bitextile.tasks.documents.alignment import LONGEST, Document, align
from bitextile.tasks.documents.alignment import weights as weights
from bitextile.tasks.documents.groups import ending
from bitextile.tasks.mine.centring import Floats
from bitextile.tasks.mine.margin import SPANS

# Standing in order between other translations makes a group this many times as likely to be one.
_ODDS_OF_ORDER = 10


def aligned_whole(both: Both) -> pl.DataFrame:
    """The spans of the groups, where each collection is one document."""
    ends = [0, len(both.src.rows) - 1, 0, len(both.tgt.rows) - 1]
    return aligned(both, pl.DataFrame([ends], SPANS, orient="row"))


def aligned(both: Both, documents: pl.DataFrame) -> pl.DataFrame:
    """The spans of the groups in each of some pairs of documents, which are given as spans too."""
    spans = []
    with progress("Aligning documents", len(documents)) as advance:
        for batch in documents.select(SPANS).iter_slices(1_000):
            sides = [_sentences(side, batch[:, 2 * n : 2 * n + 2]) for n, side in enumerate(both)]
            # Sentences that the rules rejected have no vectors yet, and are aligned all the same.
            texts = pl.concat(own["text"] for side in sides for own in side)
            both.models.scorer.vectors.ensure(texts.str.head(links.LONGEST))
            for src, tgt in zip(*sides, strict=True):
                groups = (
                    align(document(both.src, src), document(both.tgt, tgt))
                    if len(src) and len(tgt)
                    else []
                )
                a, b = src["row"].to_list(), tgt["row"].to_list()
                spans += [(a[i], a[i + n - 1], b[j], b[j + m - 1]) for i, j, (n, m) in groups]
                advance(1)
    return pl.DataFrame(spans, dict.fromkeys(SPANS, pl.Int64), orient="row")


def with_probabilities(groups: pl.DataFrame) -> pl.DataFrame:
    """A group that a rule rejects has no `quality`. It goes on, to be published as rejected."""
    odds = _ODDS_OF_ORDER * pl.col("quality")
    return groups.with_columns(probability=(odds / (odds + 1 - pl.col("quality"))).fill_null(1))


def document(collection: Collection, sentences: pl.DataFrame) -> Document:
    vectors, texts = collection.models.scorer.vectors, sentences["text"].str.head(links.LONGEST)

    def states(part: slice) -> list[Floats]:
        found = (own.states.astype(np.float32) for own in vectors.tokens(texts[part], unseen))
        return [own if len(own) else np.ones((1, own.shape[1]), np.float32) for own in found]

    endings = sentences.select(ending(pl.col("text"), collection.lang)).to_series().to_numpy()
    return Document(vectors.unit(texts), sentences["length"].to_numpy(), endings, states)


def _sentences(collection: Collection, extents: pl.DataFrame) -> list[pl.DataFrame]:
    """Each document's `row`, `text` and `length`, without its blank lines."""
    rows = [
        collection.rows[first : last + 1].filter(pl.col("length") > 0)
        for first, last in extents.rows()
    ]
    texts = collection.shards.take(pl.concat(rows)["row"], ["text", "source"])
    found, start = [], 0
    for own in rows:
        if len(own) > LONGEST:
            raise InputError(
                f"The document that starts at {texts['source'][start]} has over {LONGEST:,} "
                "sentences.\nDivide it into chapters, or mine it as plain text."
            )
        found.append(own.hstack(texts.slice(start, len(own))))
        start += len(own)
    return found
