"""How many disguised test sentences a refresh holds out, how many others, and what that costs.

A tenth of the lines are held out, and stand in the bitext only in disguise, on one side. No model
scores the pairs, and a pair that a rule rejects is counted neither way.

`ntrex` pairs each of six languages with the next, on the articles that nothing was tuned on.
`classical` uses the second half of the Tibetan–Chinese canon, likewise. `speed` refreshes a million
pairs of random NTREX words with and without 10,000 of them as a holdout, and times the searches.
"""

import gzip
import random
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import bitextile
from benchmarks.data import arguments, cleaned_ntrex, halves, word_salad, write_lines
from benchmarks.disguises import DISGUISES
from benchmarks.timing import BITEXTILE, timed
from bitextile.engine.cache import Cache
from bitextile.engine.shards import cut_by_content
from bitextile.flows import connection, server
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.text.keys import key
from bitextile.workspace.searchable import CachedCollection

CORE = ("zh", "bo", "ug", "mn", "ko", "en")


def workspace(folder, langs, pairs, held=None):
    folder.mkdir(parents=True)
    pairs.select(pl.col("src").alias(langs[0]), pl.col("tgt").alias(langs[1])).write_parquet(
        folder / "pairs.parquet"
    )
    config = f"languages = {list(langs)}\nlanguage.{langs[0]}.encoded = false\n"
    config += f'[[bitext]]\npath = "pairs.parquet"\nlangs = {list(langs)}\n'
    for code, lines in (held or {}).items():
        write_lines(folder / f"held.{code}", lines)
        config += f'[[holdout]]\npath = "held.{code}"\nlang = "{code}"\n'
    (folder / "bitextile.toml").write_text(config)
    return folder


def fates(folder, langs, src, tgt, draw):
    """Each pair's `disguise`, if its first side is held out, and whether it was `caught`."""
    held = set(draw.sample(range(len(src)), len(src) // 10))
    free = [n for n in range(len(src)) if n not in held]
    others, code = [src[n] for n in free], langs[0].partition("-")[0]
    rows = [(src[n], tgt[n], None) for n in free]
    for n in sorted(held):
        for disguise in DISGUISES:
            if (text := disguise(src[n], code, others, draw)) and text != src[n]:
                rows.append((text, tgt[n], disguise.__name__))
    pairs = pl.DataFrame(rows, dict.fromkeys(("src", "tgt", "disguise"), pl.String), orient="row")
    # Were they to share their translation, one disguise that was caught would give away the rest.
    line = pl.int_range(1, pl.len() + 1).cast(pl.String)
    own = pl.when(pl.col("disguise").is_null()).then("tgt").otherwise(pl.lit(tgt[0][:2]) + line)
    workspace(folder, langs, pairs.with_columns(tgt=own), {langs[0]: [src[n] for n in held]})
    with (folder / "bitextile.toml").open("a") as file:
        file.write(
            '[rules]\noff = ["length_ratio", "terminal_punctuation", "numbers", "language", "script"]\n'
        )
    version = bitextile.refresh(folder).folder
    assert bitextile.verify(folder=folder).ok
    found = pl.read_parquet(list(version.glob("*/*-*/*.parquet")))
    reasons = pl.col("reasons").list
    found = found.filter(
        (reasons.len() == 0) | reasons.contains("holdout") | reasons.contains("leak")
    )
    place = found["source"].str.extract(r"(\d+)$").cast(pl.Int64) - 1

    def repeats(side, texts):
        keys = pl.select(key(pl.lit(pl.Series([texts[n] for n in held])))).to_series()
        return key(pl.col(side)).is_in(keys.implode())

    return found.select(
        pairs["disguise"].gather(place),
        caught=reasons.contains("holdout"),
        leak=reasons.contains("leak"),
        repeat=repeats("src", src),
    )


def report(name, rows):
    disguised, others = rows.drop_nulls("disguise"), rows.filter(pl.col("disguise").is_null())
    distinct = others.filter(~pl.col("repeat"))
    print(
        f"{name}: {disguised['caught'].mean():.2%} of {len(disguised):,} caught. "
        f"{distinct['caught'].mean():.2%} of {len(distinct):,} others held out, and "
        f"{distinct['leak'].mean():.2%} rejected as leaks. {others['repeat'].sum():,} more repeat a "
        "held-out line.",
        flush=True,
    )


def ntrex(temporary, options):
    draw, half, found = random.Random(options.seed), halves(options.data)[1], []
    texts = {code: pl.Series(cleaned_ntrex(options.data, code))[half].to_list() for code in CORE}
    for turn in range(options.turns):
        for langs in zip(CORE, (*CORE[1:], CORE[0]), strict=True):
            folder = temporary / f"{langs[0]}-{turn}"
            rows = fates(folder, langs, texts[langs[0]], texts[langs[1]], draw)
            found.append(rows.with_columns(lang=pl.lit(langs[0])))
    rows = pl.concat(found)
    for code in CORE:
        report(code, rows.filter(lang=code))
    report("All", rows)
    print(dict(rows.group_by("disguise").agg(pl.col("caught").mean().round(4)).rows()))


def classical(temporary, options):
    with gzip.open(options.data / "low-resource/bo-zh.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file.read().split("\n")[1:-1]]
    bo, zh, _ = zip(*rows[len(rows) // 2 :], strict=True)
    draw = random.Random(options.seed)
    for langs, texts in ((("bo", "zh-Hant"), (bo, zh)), (("zh-Hant", "bo"), (zh, bo))):
        found = fates(temporary / langs[0], langs, *texts, draw)
        report(langs[0], found)
        print(dict(found.group_by("disguise").agg(pl.col("caught").mean().round(4)).rows()))


def speed(temporary, options):
    pairs = word_salad(options.data, options.size, options.seed)
    held = pairs.sample(10_000, seed=options.seed)
    for name, lines in (("none", None), ("held", {"zh": held["src"], "en": held["tgt"]})):
        folder = workspace(temporary / name, ("zh", "en"), pairs, lines)
        print(f"== refresh, {name}:", timed(*BITEXTILE, "refresh", "-C", folder), flush=True)
    for command in (["verify"], ["export", "-o", temporary / "out"]):
        print(f"== {command[0]}:", timed(*BITEXTILE, *command, "-C", folder), flush=True)
    # The same searches as that refresh makes, which also look for 8,000 candidates for dev and test.
    codes = {"src_lang": pl.lit("zh"), "tgt_lang": pl.lit("en")}
    texts = texts_of(held.with_columns(**codes, role=pl.lit("holdout"))).with_columns(
        original="text"
    )
    started, cache = time.perf_counter(), Cache(temporary / "searches")
    collection = CachedCollection(
        cache, cache.store(cut_by_content([pairs.with_columns(**codes, doubted=False)]))
    )
    holdout = HeldOut().plus(texts).with_translations(collection)
    holdout.plus(texts_of(pairs.head(8_000).with_columns(**codes))).find(collection)
    print(f"== the searches alone: {time.perf_counter() - started:.1f} s")


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=("ntrex", "classical", "speed"))
    parser.add_argument("--turns", type=int, default=5, help="how many tenths `ntrex` draws")
    parser.add_argument("--size", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary, ExitStack() as stack:
        if options.part != "speed":  # Its many refreshes share one Prefect server.
            child = stack.enter_context(server.embedded(Path(temporary)))
            stack.enter_context(connection.using(child.ready()))
        globals()[options.part](Path(temporary), options)


if __name__ == "__main__":
    main()
