"""The training views on real text: their rates, their round trips, their speed, and constraints."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import bitextile
from benchmarks.data import NTREX, arguments, cleaned_ntrex, multi30k
from benchmarks.timing import BITEXTILE, timed
from bitextile.tasks import subwords
from bitextile.tasks.lexicon.induced import induced
from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.texts import TEXT_VIEWS, Learned, changed
from bitextile.tasks.views.view import Setting
from bitextile.text import truecasing
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.languages import language
from bitextile.text.words import stretches

KOREAN = r"\S*\p{Hangul}\S*"
MARK = r"<mask>|<extra_id_\d+>|<sep>|<2\w+>"


def frame(src, tgt):
    return pl.DataFrame({"src": src, "tgt": tgt}).with_columns(
        id=hexadecimal(hashed(pl.col("src"))), text="src"
    )


def rates(options):
    """Each language is the source and the text, paired with Korean. Words are counted in the output."""
    for code in ("en", "zh", "bo"):
        rows = frame(cleaned_ntrex(options.data, code), cleaned_ntrex(options.data, "ko"))
        rates_of(rows, language(code), language("ko"))


def rates_of(rows, lang, other):
    def words(texts, own=lang):
        bare = texts.str.replace_all(MARK, " ").str.replace_all(" +", " ").str.strip_chars()
        by_spaces = own.spaced and own.words != "syllables"
        return (
            (bare.str.extract_all("[^ ]+") if by_spaces else stretches(bare, own)).list.len().sum()
        )

    def marks(texts):
        return texts.str.count_matches("<mask>|<extra_id").sum()

    lexicons = induced({(lang, other): iter([rows])}, [lang])
    setting = Setting(lexicons=lexicons)
    total = words(rows["src"])
    theirs = words(rows["tgt"], other)
    found = {}
    for name, made in {
        n: VIEWS[n].on_texts(rows, lang, setting)["input"]
        for n in ("mbart", "deltalm", "reconstruct")
    }.items():
        found[name] = f"{1 - words(made) / total:.1%}, {(total - words(made)) / marks(made):.2f}"
    found["cemat text"] = (
        f"{marks(VIEWS['cemat'].on_texts(rows, lang, setting)['input']) / 2 / total:.1%}"
    )
    paired = {
        n: VIEWS[n].on_pairs(rows, (lang, other), setting)["input"]
        for n in ("deltalm", "mrasp", "cemat")
    }
    src = paired["deltalm"].str.split(" <sep> ").list.first()
    found["deltalm pair"] = f"{1 - words(src) / total:.1%}, {(total - words(src)) / marks(src):.2f}"
    known = setting.words(rows, "src", lang).plain.is_in(lexicons[lang]["word"].implode()).sum()
    swapped = paired["mrasp"].str.count_matches(KOREAN).sum()
    found["mrasp"] = f"{swapped / known:.1%} of the {known / total:.0%} with an entry"
    src, tgt = paired["cemat"].str.split_exact(" <sep> ", 1).struct.unnest()
    others = total - src.str.count_matches(KOREAN).sum()
    found["cemat pair"] = f"{marks(src) / others:.1%}, {marks(tgt) / theirs:.1%}"
    counts = (
        VIEWS["constraints"]
        .on_pairs(rows.with_columns(tgt="src"), (other, lang), setting)["terms"]
        .list.len()
    )
    found["constraints"] = " ".join(f"{(counts == n).mean():.2f}" for n in range(5))
    print(lang, found)


def trips(options):
    """The share of all NTREX's sentences that each text view gives back exactly."""
    texts = {language(code): pl.Series(cleaned_ntrex(options.data, code)) for code in NTREX}
    lowered = {lang.code: truecasing.learn([own], lang) for lang, own in texts.items()}

    def share(name, learned):
        own = {
            k: v for k, v in texts.items() if k.script in (TEXT_VIEWS[name].scripts or [k.script])
        }
        same = (
            changed(changed(v, k, [name], learned), k, [name], learned, reverse=True) == v
            for k, v in own.items()
        )
        return f"{pl.concat(same).mean():.2%}"

    for name in list(TEXT_VIEWS)[:-1]:
        print(name, share(name, Learned(lowered)), flush=True)
    for kind in subwords.KINDS:
        vocabulary = subwords.learn(
            [own if kind == "wordpiece" else own.head(200) for own in texts.values()], 2_000, kind
        )
        print(
            kind,
            share("pieces", Learned(vocabularies=dict.fromkeys(NTREX, vocabulary))),
            flush=True,
        )


def speed(options):
    """A million Chinese-English pairs, each made of the halves of two of NTREX's."""
    draws = random.Random(options.seed).sample(range(1997**2), 10**6)
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        if not (folder / "corpus").exists():
            sides = {}
            for code in ("zh", "en"):
                own = pl.Series(cleaned_ntrex(options.data, code))
                half = own.str.len_chars() // 2
                sides[code] = own.str.head(half).gather([n % 1997 for n in draws]) + own.str.slice(
                    half
                ).gather([n // 1997 for n in draws])
            pl.DataFrame(sides).write_parquet(folder / "pairs.parquet", mkdir=True)
            (folder / "bitextile.toml").write_text(
                'languages = ["zh", "en"]\nlanguage.zh.encoded = false\n'
                'bitext = [{ path = "pairs.parquet", langs = ["zh", "en"], trusted = true }]\n'
            )
            print("refresh", timed(*BITEXTILE, "refresh", "-C", folder))
        for view in VIEWS:
            print(
                "==",
                view,
                timed(
                    *BITEXTILE,
                    "export",
                    "-C",
                    folder,
                    "--view",
                    view,
                    "-o",
                    Path(temporary, f"{view}.parquet"),
                ),
                flush=True,
            )


def constraints(options):
    """A tiny model on four epochs of the view over Multi30k. It translates with and without terms."""
    langs = language("en"), language("de")

    def viewed(split, epoch=0):
        rows = frame(*(multi30k(options.data, split, lang.code) for lang in langs))
        made = VIEWS["constraints"].on_pairs(rows, langs, Setting((0, epoch)))
        return made.select(src="input", tgt="target", plain=rows["src"])

    with TemporaryDirectory() as folder:
        test, model = viewed("test"), Path(folder, "model")
        train, dev = pl.concat(viewed("train", n) for n in range(4)), viewed("dev").head(200)
        bitextile.train(train, ("en", "de"), dev=dev, output=model, size="tiny", epochs=1)
        for given in ("plain", "src"):
            found = bitextile.translate(model, test[given])["text"]
            scores = bitextile.evaluate(found, test["tgt"], "de", terms=test["src"])
            print(f"== {given}: terms {scores['Terms'].score:.1f}, BLEU {scores['BLEU'].score:.1f}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=("rates", "trips", "speed", "constraints"))
    parser.add_argument("--folder", type=Path, help="keep the workspace here")
    options = parser.parse_args()
    globals()[options.part](options)


if __name__ == "__main__":
    main()
