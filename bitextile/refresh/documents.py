"""Aligned groups of sentences from documents that translate each other."""

import numpy as np
import polars as pl

from bitextile.engine.vectors import Vectors
from bitextile.errors import InputError
from bitextile.progress import progress, unseen
from bitextile.refresh.sides import Side, Sides
from bitextile.tasks.align import links
from bitextile.tasks.documents.alignment import LONGEST, Document, align
from bitextile.tasks.documents.groups import ending
from bitextile.tasks.mine.centring import Floats
from bitextile.tasks.mine.margin import SPANS
from bitextile.text.languages import Language

# Standing in order between other translations makes a group this many times as likely to be one.
_ODDS_OF_ORDER = 10


def aligned_whole(sides: Sides) -> pl.DataFrame:
    """The spans of the groups, where each side is one document."""
    ends = [0, len(sides.src.rows) - 1, 0, len(sides.tgt.rows) - 1]
    return aligned(sides, pl.DataFrame([ends], SPANS, orient="row"))


def aligned(sides: Sides, documents: pl.DataFrame) -> pl.DataFrame:
    """The spans of the groups in each of some pairs of documents, which are given as spans too."""
    spans, vectors, langs = [], sides.scorer.vectors, sides.langs
    with progress("Aligning documents", len(documents)) as advance:
        for batch in documents.select(SPANS).iter_slices(1_000):
            sentences = _sentences(sides.src, batch[:, :2]), _sentences(sides.tgt, batch[:, 2:])
            # Sentences that the rules rejected have no vectors yet, and are aligned all the same.
            texts = pl.concat(rows["text"] for side in sentences for rows in side)
            vectors.ensure(texts.str.head(links.LONGEST))
            for src, tgt in zip(*sentences, strict=True):
                groups = (
                    align(document(src, langs[0], vectors), document(tgt, langs[1], vectors))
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


def document(sentences: pl.DataFrame, lang: Language, vectors: Vectors) -> Document:
    texts = sentences["text"].str.head(links.LONGEST)

    def states(part: slice) -> list[Floats]:
        matrices = (t.states.astype(np.float32) for t in vectors.tokens(texts[part], unseen))
        return [m if len(m) else np.ones((1, m.shape[1]), np.float32) for m in matrices]

    endings = sentences.select(ending(pl.col("text"), lang)).to_series().to_numpy()
    return Document(vectors.unit(texts), sentences["length"].to_numpy(), endings, states)


def _sentences(side: Side, extents: pl.DataFrame) -> list[pl.DataFrame]:
    """Each document's `row`, `text` and `length`, without its blank lines."""
    rows = [
        side.rows[first : last + 1].filter(pl.col("length") > 0) for first, last in extents.rows()
    ]
    texts = side.shards.take(pl.concat(rows)["row"], ["text", "source"])
    documents, start = [], 0
    for part in rows:
        if len(part) > LONGEST:
            raise InputError(
                f"The document that starts at {texts['source'][start]} has over {LONGEST:,} "
                "sentences.\nDivide it into chapters, or mine it as plain text."
            )
        documents.append(part.hstack(texts.slice(start, len(part))))
        start += len(part)
    return documents
