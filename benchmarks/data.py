"""The public data that benchmarks and fitting scripts read. docs/benchmarks.md gives its layout."""

import argparse
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from bitextile.api.job import Job, job
from bitextile.text.cleaning import clean
from bitextile.text.languages import language

MLQE = ("en-de", "en-zh", "et-en", "ne-en", "ro-en", "ru-en", "si-en")
_PARACRAWL = [
    "bg",
    "cs",
    "da",
    "de",
    "el",
    "es",
    "et",
    "fi",
    "fr",
    "ga",
    "hr",
    "hu",
    "it",
    "lt",
    "lv",
    "mt",
    "nl",
    "pl",
    "pt",
    "ro",
    "sk",
    "sl",
    "sv",
]
PARACRAWL_HELD = _PARACRAWL[::3]
PARACRAWL_FIT = [code for code in _PARACRAWL if code not in PARACRAWL_HELD]
NTREX = {
    "ar": "arb",
    "bo": "bod",
    "de": "deu",
    "dz": "dzo",
    "en": "eng",
    "fa": "fas",
    "fr": "fra",
    "hi": "hin",
    "id": "ind",
    "ja": "jpn",
    "kk": "kaz",
    "km": "khm",
    "ko": "kor",
    "mn": "mon",
    "ms": "msa",
    "my": "mya",
    "ru": "rus",
    "si": "sin",
    "es": "spa",
    "sw": "swa",
    "th": "tha",
    "tk": "tuk",
    "tr": "tur",
    "ug": "uig",
    "uz": "uzb",
    "vi": "vie",
    "yue": "yue",
    "zh": "zho-CN",
    "zh-Hant": "zho-TW",
}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--cache", type=Path, help="keep model results here between runs")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def lines(path: Path) -> list[str]:
    text = path.read_bytes().decode().removesuffix("\n")
    return [line.removesuffix("\r") for line in text.split("\n")]


def write_lines(path: Path, texts: list[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return path


def multi30k(data: Path, split: str, code: str) -> list[str]:
    return lines(data / "multi30k" / f"{split}.{code}")


def ntrex(data: Path, code: str) -> list[str]:
    return lines(data / "ntrex" / f"{NTREX[code]}.txt")


def halves(data: Path, seed: int | None = None) -> tuple[list[int], list[int]]:
    """NTREX's line numbers in two parts that share no article: alternate ones, or by a seed."""
    articles = lines(data / "ntrex" / "documents.txt")
    names = list(dict.fromkeys(articles))
    if seed is not None:
        random.Random(seed).shuffle(names)
    first = set(names[::2])
    numbers = range(len(articles))
    return [n for n in numbers if articles[n] in first], [
        n for n in numbers if articles[n] not in first
    ]


def cleaned_ntrex(data: Path, code: str) -> list[str]:
    return clean(pl.Series(ntrex(data, code)), language(code)).to_list()


def word_salad(data: Path, size: int, seed: int) -> pl.DataFrame:
    """Chinese `src` and English `tgt` of words drawn from NTREX, so that no text repeats."""
    counts = np.random.default_rng(seed).integers(8, 32, size)

    def side(code, word, space, stop):
        words = pl.Series(cleaned_ntrex(data, code)).str.extract_all(word).explode()
        drawn = words.drop_nulls().sample(counts.sum(), with_replacement=True, seed=seed)
        rows = pl.DataFrame({"word": drawn, "row": np.repeat(np.arange(size), counts)})
        joined = rows.group_by("row", maintain_order=True).agg(pl.col("word").str.join(space))
        return joined["word"] + stop

    return pl.DataFrame(
        {"src": side("zh", r"\p{Han}{2}", "", "。"), "tgt": side("en", "[a-z]+", " ", ".")}
    )


def table(path: Path, codes: Sequence[str]) -> pl.DataFrame:
    """A TSV with a header, with its `src` and `tgt` cleaned."""
    header, *rows = (line.split("\t") for line in lines(path))
    frame = pl.DataFrame([row for row in rows if len(row) == len(header)], header, orient="row")
    return frame.with_columns(
        clean(frame[s], language(c)) for s, c in zip(header, codes, strict=False)
    )


def paracrawl(data: Path, code: str, count: int) -> pl.DataFrame:
    """A fixed sample of the pairs that people judged `good` (valid or free), or clearly bad."""
    judged = table(data / "paracrawl" / f"en-{code}.tsv", ("en", code))
    judged = judged.filter(pl.col("label").is_in(["V", "F", "A", "L"]))
    sample = judged[random.Random(0).sample(range(len(judged)), min(count, len(judged)))]
    return sample.with_columns(good=pl.col("label").is_in(["V", "F"]))


def mlqe(data: Path, name: str, part: str) -> pl.DataFrame:
    rated = table(data / "mlqe" / f"{name}.{part}.da.tsv", name.split("-"))
    return rated.select("src", "tgt", rating=pl.col("da").cast(pl.Float64))


def share_results(cache: Path | None, folder: Path) -> None:
    """Let a new cache folder keep the models' results in a lasting one."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind in ("vectors", "scores") if cache else ():
        (cache / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind).symlink_to((cache / kind).resolve())


@contextmanager
def job_on(cache: Path | None, **options: object) -> Iterator[Job]:
    with job(options) as opened:
        share_results(cache, opened.models.cache.folder)
        yield opened
