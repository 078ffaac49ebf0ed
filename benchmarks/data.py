"""The public data that benchmarks and fitting scripts read. docs/benchmarks.md gives its layout."""

import argparse
import random
from pathlib import Path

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
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return path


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
