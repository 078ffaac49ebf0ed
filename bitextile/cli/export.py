"""The commands that hand a version to a trainer."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bitextile
from bitextile.cli.arguments import Encoding, Folder, Lang, Langs, Output, TextFile, pair_files
from bitextile.cli.printing import counted, lines, print_section, table
from bitextile.progress import note

_WHICH = "Which pairs (repeat an option for several values)"
_TEXT, _VIEWS = "Text and vocabularies", "Mixtures and training views"

Several = list[str] | None
Least = Annotated[
    float | None, Option(metavar="X", help="The least score.", rich_help_panel=_WHICH)
]


def export(
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .tsv, .jsonl, .parquet or .tmx file, or a folder. It may be a URL such as s3://.",
        ),
    ],
    folder: Folder = Path(),
    format: Annotated[
        str | None,
        Option(metavar="F", help="text, tsv, jsonl, parquet, tmx, or Hugging Face's translation."),
    ] = None,
    version: Annotated[str | None, Option(metavar="V", help="By default the latest.")] = None,
    direction: Annotated[
        Several, Option(metavar="L1-L2", help="Either way round.", rich_help_panel=_WHICH)
    ] = None,
    split: Annotated[
        Several,
        Option(
            metavar="S",
            help="By default train to a file, and all to a folder.",
            rich_help_panel=_WHICH,
        ),
    ] = None,
    origin: Annotated[
        Several,
        Option(metavar="O", help="given, mined, human or synthetic.", rich_help_panel=_WHICH),
    ] = None,
    source: Annotated[
        Several, Option(metavar="GLOB", help="A side's file.", rich_help_panel=_WHICH)
    ] = None,
    domain: Annotated[
        Several, Option(metavar="D", help="As its source declares.", rich_help_panel=_WHICH)
    ] = None,
    licence: Annotated[
        Several, Option(metavar="ID", help="Each that is allowed.", rich_help_panel=_WHICH)
    ] = None,
    synthetic: Annotated[
        float | None,
        Option(metavar="RATIO", help="Add so many back-translations for each real pair."),
    ] = None,
    tag: Annotated[
        str | None, Option(metavar="TEXT", help="Mark their sources, as with <BT>.")
    ] = None,
    min_quality: Least = None,
    min_similarity: Least = None,
    min_margin: Least = None,
    min_coverage: Least = None,
    min_qe: Least = None,
    text: Annotated[
        Several,
        Option(
            metavar="T",
            help="script, fold, truecase, tokenize, jamo, hangul, syllables or pieces.",
            rich_help_panel=_TEXT,
        ),
    ] = None,
    vocabulary: Annotated[
        str | None,
        Option(
            metavar="KIND", help="bpe, unigram, char, byte-bpe or wordpiece.", rich_help_panel=_TEXT
        ),
    ] = None,
    vocabulary_size: Annotated[
        int | None, Option(metavar="N", help="Its pieces in all.", rich_help_panel=_TEXT)
    ] = None,
    separate_vocabularies: Annotated[
        bool,
        Option("--separate-vocabularies", help="One for each language.", rich_help_panel=_TEXT),
    ] = False,
    view: Annotated[
        str | None,
        Option(
            metavar="V",
            help="mbart, deltalm, reconstruct, mrasp, cemat or constraints.",
            rich_help_panel=_VIEWS,
        ),
    ] = None,
    lexicon: Annotated[
        Path | None, Option(metavar="FILE", help="For mrasp and cemat.", rich_help_panel=_VIEWS)
    ] = None,
    glossary: Annotated[
        Path | None, Option(metavar="FILE", help="For constraints.", rich_help_panel=_VIEWS)
    ] = None,
    temperature: Annotated[
        float | None,
        Option(metavar="T", help="Sample small directions more.", rich_help_panel=_VIEWS),
    ] = None,
    warm_up: Annotated[
        int, Option(metavar="EPOCHS", help="Of the temperature.", rich_help_panel=_VIEWS)
    ] = 0,
    language_tags: Annotated[
        bool,
        Option(
            "--language-tags",
            help="Start each source with <2zh> or the like.",
            rich_help_panel=_VIEWS,
        ),
    ] = False,
    seed: Annotated[
        int, Option(metavar="N", help="Of the noise and the mixture.", rich_help_panel=_VIEWS)
    ] = 0,
    epoch: Annotated[int, Option(help="Each has its own noise.", rich_help_panel=_VIEWS)] = 0,
    epochs: Annotated[
        int, Option(help="Over which reconstruct grows harder.", rich_help_panel=_VIEWS)
    ] = 10,
) -> None:
    """Write a version in a trainer's format."""
    result = bitextile.export(**locals())
    total = (
        "Exported" if any(result.files.values()) else "No pair was selected. Wrote empty files of"
    )
    print(f"{total} {result.version} to {output}\n")
    table(("File", "Rows"), result.files.items())
    for section in result.sections:
        print()
        print_section(section)


def restore(
    exported: Annotated[
        Path, Argument(metavar="EXPORT", help="The folder or file that export wrote.")
    ],
    file: TextFile,
    lang: Lang,
    encoding: Encoding = None,
) -> None:
    """Undo an export's text views in a translator's output."""
    lines(bitextile.restore.stream(exported, file, lang, encoding=encoding))


def lexicon(
    langs: Langs,
    output: Output,
    pairs: Annotated[
        list[Path] | None,
        Argument(metavar="[PAIRS...]", help="By default a workspace's training pairs."),
    ] = None,
    folder: Folder = Path(),
    version: Annotated[str | None, Option(metavar="V", help="By default the latest.")] = None,
    method: Annotated[
        str, Option(metavar="M", help="Or links, pmi, cpe or procrustes.")
    ] = "statistical",
    best: Annotated[int, Option(metavar="N", min=1, help="Translations for each word.")] = 1,
    encoding: Encoding = None,
) -> None:
    """Induce the translations of words from pairs."""
    entries = bitextile.lexicon(
        pair_files(pairs) if pairs else None,
        langs,
        method=method,
        best=best,
        output=output,
        folder=folder,
        version=version,
        encoding=encoding,
    )
    note(f"Wrote the translations of {counted(entries['src'].n_unique(), 'word')} to {output}.")


COMMANDS = (export, restore, lexicon)
