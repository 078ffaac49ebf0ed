"""Seeded damage to valid files and random texts. The samples are model-written.

For a longer search: FUZZ_CASES=2000 pytest tests/test_fuzz.py
"""

import csv
import io
import json
import os
import re
import zipfile
from functools import cache
from random import Random
from xml.sax.saxutils import escape

import openpyxl
import polars as pl
import pytest
from test_formats import PACK, PAIRS, rows, texts

from bitextile.errors import InputError
from bitextile.formats import batches
from bitextile.text.languages import language
from bitextile.text.numbers import conflicting

CASES = int(os.environ.get("FUZZ_CASES", "20"))
ODD = [
    *(bytes([byte]) for byte in b'\0\r\n\t"\\,<&\xff'),
    *b"-1 0 1e999 99999999999 A0 _xD83D_ \\ud800 \\0 &#0; <a> </a> <!-- sep=, \xef\xbb\xbf".split(),
    b"9" * 5000,
    b"[" * 2000,
    b"<b>" * 2000,
]
WRONG = [None, True, -1, 1e999, 10**40, "", "\0", "\ud800", [], [[]], ["a"], {}, {"zh": {}}]
LETTERS = "ab 1\"'\\,;|<>&#=%{}\t\n\x85\u2028\u180e\ufeff甲ཀ་ئᠮ😀"


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return saved(save)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def table(pairs, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([("zh", "en"), *pairs])
    return file.getvalue()


def sheet(pairs, header=("zh", "en")):
    book = openpyxl.Workbook()
    for row in (header, *pairs):
        book.active.append(row)
    members = unzipped(saved(book.save))
    # Without the time of saving, a seed always gives the same file.
    core = re.sub(rb"\d{4}-[\d:T-]+Z", b"2024-01-01T00:00:00Z", members["docProps/core.xml"])
    return zipped(members | {"docProps/core.xml": core})


def each(template, pairs, quote=escape):
    return "".join(template.format(*map(quote, pair)) for pair in pairs)


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


TU = '<tu><tuv xml:lang="zh"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}<ph/></seg></tuv></tu>'
UNIT = '<trans-unit id="a"><source>{}</source><target state="final">{}</target></trans-unit>'
SAVE = {
    "txt": lambda pairs: each("{0}\n", pairs, str),
    "tsv": lambda pairs: "zh\ten\n" + each("{}\t{}\n", pairs, str),
    "csv": lambda pairs: table(pairs, ","),
    "xlsx": sheet,
    "jsonl": lambda pairs: each('{{"translation": {{"zh": {}, "en": {}}}}}\n', pairs, quoted),
    "parquet": lambda pairs: saved(pl.DataFrame(pairs, ["zh", "en"], orient="row").write_parquet),
    "tmx": lambda pairs: f'<?xml version="1.0" encoding="UTF-8"?><tmx>{each(TU, pairs)}</tmx>',
    "xlf": lambda pairs: (
        f'<xliff><file source-language="zh" target-language="en">{each(UNIT, pairs)}</file></xliff>'
    ),
    "po": lambda pairs: (
        'msgid ""\nmsgstr "Language: en\\n"\n' + each("\nmsgid {}\nmsgstr {}\n", pairs, quoted)
    ),
    "html": lambda pairs: '<meta charset="utf-8">' + each("<p><b>{0}</b></p>", pairs),
    "docx": lambda pairs: zipped(
        {"word/document.xml": f"<document>{each('<p><r><t>{0}</t></r></p>', pairs)}</document>"}
    ),
}
ONE_LANGUAGE = ("txt", "html", "docx")
RESULT = {"from_name": "translation", "value": {"text": ["Water"]}}
TASK = {"data": {"item": "a", "source": "水"}, "annotations": [{"result": [RESULT]}]}


def encoded(content):
    return content.encode() if isinstance(content, str) else content


@cache
def valid(name):
    if name == "batch.json":
        return json.dumps([TASK, {"item": "b", "source": "火", "translation": ["Fire"]}]).encode()
    if name == "batch.xlsx":
        return sheet(PAIRS, ("id", "translation"))
    return encoded(SAVE[name.split(".")[1]](PAIRS))


def damaged(data, random):
    start = random.randint(0, len(data))
    end = start + random.choice([1, 1, 2, 8, 60])
    word = random.choice([*re.finditer(rb"[\w.-]+|$", data)])
    return random.choice(
        [
            data[:start],
            data[:start] + random.randbytes(1) + data[start + 1 :],
            data[:start] + data[end:],
            data[:start] + data[start:end] * random.choice([2, 300]) + data[end:],
            data[:start] + random.choice(ODD) + data[start:],
            data[: word.start()] + random.choice(ODD) + data[word.end() :],
        ]
    )


def mistyped(value, random):
    if not isinstance(value, list | dict) or random.random() < 0.2:
        return random.choice(WRONG)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = mistyped(value[key], random)
    return value


def mutated(name, random):
    data, extension, inside = valid(name), name.rpartition(".")[2], random.random() < 0.6
    if extension in PACK:
        pack = PACK[extension]
        return pack(damaged(data, random)) if inside else damaged(pack(data), random)
    if inside and extension in ("xlsx", "docx"):
        members = unzipped(data)
        content = members.pop(member := random.choice(list(members)))
        changes = {member: damaged(content, random)}, {f"{member}/": content}, {}
        return zipped(members | random.choices(changes, [8, 1, 1])[0])
    if inside and extension in ("json", "jsonl"):
        lines = (json.dumps(mistyped(json.loads(line), random)) for line in data.splitlines())
        return "\n".join(lines).encode()
    for _ in range(random.choice([1, 1, 3])):
        data = damaged(data, random)
    return data


def read_damaged(folder, name, seed):
    random, path = Random(f"{name} {seed}"), folder / name
    path.write_bytes(mutated(name, random))
    try:
        if name.startswith("batch"):
            # An answer goes into the log, which is UTF-8.
            "".join(str(v) for answer in batches.read(path) for v in vars(answer).values()).encode()
        elif name.startswith("aligned"):
            (folder / "other.txt").write_bytes(valid("a.txt"))
            rows(path, folder / "other.txt")
        else:
            options = random.choice([{}, {}, {}, {"columns": (2,)}, {"quoted": True}])
            one = name.split(".")[1] in ONE_LANGUAGE or "columns" in options
            rows(
                path, langs="zh" if one else random.choice(["zh en", "zh en", "en", ""]), **options
            )
    except InputError as error:
        if name not in str(error):
            raise


NAMES = [
    *(f"a.{kind}" for kind in SAVE),
    *("a.tsv.gz", "a.tmx.xz", "a.html.bz2", "a.jsonl.zst", "aligned.txt"),
    *("batch.xlsx", "batch.xlf", "batch.json"),
]


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_file_gives_rows_or_is_refused_by_name(tmp_path, name):
    for seed in range(CASES):
        read_damaged(tmp_path, name, seed)


@pytest.mark.parametrize("kind", SAVE)
def test_random_text_reads_back_as_it_was_saved(tmp_path, kind):
    random, path = Random(kind), tmp_path / f"a.{kind}"
    letters = re.sub("[\t\n]", "", LETTERS) if kind in ("txt", "tsv") else LETTERS

    def text():
        return f"甲{''.join(random.choices(letters, k=random.randrange(12)))}."

    for _ in range(CASES // 5):
        pairs = [(text(), text()) for _ in range(random.choice([1, 3, 30]))]
        path.write_bytes(encoded(SAVE[kind](pairs)))
        langs = "zh" if kind in ONE_LANGUAGE else "zh en"
        assert texts(path, langs=langs) == [pair[: len(langs.split())] for pair in pairs]


NUMERALS = [
    *"0123456789" * 2,
    *" .,:/h-'’٫٬，．：\u202f༣᠒۲٣５𝟗३²Ⅻ〇零一二两十百千万亿兆일이십백천만억조KkmMİſ\u212a",
    *(" pm", " p.m.", " million", " MİLLİON", " thouſand", " miles", "ཁྲི་", "000", "9" * 45),
]


@pytest.mark.parametrize("langs", ["zh en", "ko bo", "ug mn-Mong", "ja de"])
def test_any_numerals_can_be_compared_and_agree_with_themselves(langs):
    random, (src, tgt) = Random(langs), map(language, langs.split())
    a, b = (
        pl.Series(
            ["".join(random.choices(NUMERALS, k=random.randrange(14))) for _ in range(CASES * 20)]
        )
        for _ in range(2)
    )
    assert conflicting(a, b, (src, tgt)).equals(conflicting(b, a, (tgt, src)))
    assert not conflicting(a, a, (src, src)).any()
    assert not conflicting(a, a, (tgt, tgt)).any()
