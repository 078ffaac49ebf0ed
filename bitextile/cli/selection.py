"""The commands that choose what to translate."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bitextile
from bitextile.cli.arguments import Config, Encoding, Folder, Lang, Seed
from bitextile.cli.batches import print_batches
from bitextile.cli.printing import counted
from bitextile.progress import note

Method = Annotated[
    str | None,
    Option(
        metavar="M",
        help="By default ngram. Others are random and, with --model, beam-entropy. A wrong name "
        "lists them all. In A+B, A shortlists for B.",
    ),
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="MODEL", help="A translator. Repeat it for a committee."),
]
Sample = Annotated[Path | None, Option(metavar="FILE", help="Text of the kind to aim at.")]
Threshold = Annotated[
    float | None,
    Option(metavar="X", help="Read the pool as a stream, and take what scores this much."),
]


def pick(
    pool: Annotated[Path, Argument(metavar="POOL", help="A sentence on each line.")],
    lang: Lang,
    words: Annotated[int, Option(metavar="N", help="The budget, in the language's own units.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="A .txt, or to see why, a .tsv or .jsonl."),
    ],
    seen: Annotated[Path | None, Option(metavar="TEXT", help="What is translated already.")] = None,
    method: Method = None,
    models: Models = None,
    into: Annotated[str | None, Option(metavar="L", help="For a model of many languages.")] = None,
    holdout: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Text never to pick.")
    ] = None,
    sample: Sample = None,
    threshold: Threshold = None,
    seed: Seed = 0,
    encoding: Encoding = None,
    config: Config = None,
) -> None:
    """Choose the sentences that are most worth translating."""
    picked = bitextile.pick(
        pool,
        lang,
        words=words,
        seen=seen,
        holdouts=holdout or (),
        sample=sample,
        models=models or (),
        into=into,
        output=output,
        method=method,
        threshold=threshold,
        seed=seed,
        encoding=encoding,
        config=config,
    )
    if len(picked):
        size = f"{counted(len(picked), 'line')} of {counted(int(picked['words'].sum()), 'word')}"
        note(f"Wrote {size} to {output}.")
    else:
        note(f"Nothing new fits the budget, so {output} is empty.")


def select(
    folder: Folder = Path(),
    direction: Annotated[
        list[str] | None, Option(metavar="L1-L2", help="Each gets a batch.")
    ] = None,
    words: Annotated[
        int | None, Option(metavar="N", help="Each batch's budget. By default 2,000.")
    ] = None,
    annotator: Annotated[str | None, Option(metavar="NAME", help="Whose batch it is.")] = None,
    review: Annotated[
        bool, Option("--review", help="Choose doubtful pairs to judge instead.")
    ] = False,
    method: Method = None,
    models: Models = None,
    drafts: Annotated[bool, Option("--drafts", help="Show a translator's drafts.")] = False,
    domain: Annotated[str | None, Option(metavar="D", help="A domain to aim at.")] = None,
    sample: Sample = None,
    threshold: Threshold = None,
) -> None:
    """Choose what annotators should translate or review next, as a batch."""
    numbers = bitextile.select(
        folder,
        directions=direction,
        words=words,
        annotator=annotator,
        review=review or None,
        method=method,
        models=[str(Path(m).absolute()) if Path(m).exists() else m for m in models or ()] or None,
        drafts=drafts or None,
        domain=domain,
        sample=str(sample.absolute()) if sample else None,
        threshold=threshold,
    )
    print_batches(numbers, folder)


COMMANDS = (select, pick)
