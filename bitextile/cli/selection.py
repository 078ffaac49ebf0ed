"""The commands that choose what to translate."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bitextile
from bitextile.cli.arguments import Config, Encoding, Folder, Lang, Seed, job_with
from bitextile.cli.batches import tell_assigned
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
    from bitextile.api import selection
    from bitextile.api.outputs import check_picked, write_picked
    from bitextile.tasks.select.choose import Choice
    from bitextile.workspace.config import validated

    check_picked([file for file in (pool, seen, sample, *(holdout or ())) if file], output)
    choice = validated(
        Choice,
        {"words": words, "method": method or "ngram", "threshold": threshold, "seed": seed},
        "options",
    )
    with job_with(config, encoding=encoding) as job:
        picked = selection.pick(
            job, pool, lang, choice, seen, holdout or (), sample, models or (), into
        )
    write_picked(picked, output)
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
    from bitextile.workspace.workspace import Workspace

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
        sample=sample and str(sample.absolute()),
        threshold=threshold,
    )
    tell_assigned(Workspace(folder), numbers)


COMMANDS = (select, pick)
