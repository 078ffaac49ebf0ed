"""Language identification on text that its word lists and thresholds were not tuned on."""

import time
from statistics import mean

import polars as pl

from benchmarks.data import NTREX, arguments, halves, lines, ntrex
from bitextile.models.identify import IdentifyOptions, load
from bitextile.text.cleaning import clean
from bitextile.text.languages import language

TARGETS = "zh yue ja ko bo dz ug mn kk fa ar en id ms tr tk uz".split()  # noqa: SIM905
RELATED = ({"zh", "yue", "zh-Hant"}, {"id", "ms"}, {"bo", "dz"})
TATOEBA = {
    "zh": "cmn",
    "de": "deu",
    "ja": "jpn",
    "ko": "kor",
    "mn": "mon",
    "th": "tha",
    "ug": "uig",
}
SWAPPED = 200  # Lines of each other language.


def cleaned(texts, code):
    return clean(pl.Series(texts), language(code))


def report(identifier, title, texts):
    """Print a table, and return the share of each language that is identified."""
    print(f"\n{title}\nlanguage  identified  contradicted  caught  least caught  related caught")
    accuracy = {}
    for code, own in texts.items():
        lang = language(code)
        accuracy[code] = (identifier.identify(own) == lang.base).mean()
        related = next((group for group in RELATED if code in group), {code})
        others = [
            pl.DataFrame({"code": other, "text": theirs.gather_every(len(theirs) // SWAPPED or 1)})
            for other, theirs in texts.items()
            if language(other).base != lang.base
        ]
        swapped = pl.concat(others)
        swapped = swapped.with_columns(caught=identifier.contradicts(swapped["text"], lang))
        caught = dict(swapped.group_by("code", maintain_order=True).agg(pl.mean("caught")).rows())
        near = ", ".join(f"{c} {share:.1%}" for c, share in caught.items() if c in related)
        far = {c: share for c, share in caught.items() if c not in related}
        rest = " " * 20
        if far:
            least = min(far, key=far.get)
            rest = f"{mean(far.values()):6.1%}  {far[least]:6.1%} {least:5}"
        wrongly = identifier.contradicts(own, lang).mean()
        print(f"{code:8}  {accuracy[code]:10.1%}  {wrongly:12.2%}  {rest}  {near}")
    return accuracy


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", default="cld2")
    parser.add_argument("--tuning", action="store_true", help="use the part that was tuned on")
    options = parser.parse_args()
    data, part = options.data, 0 if options.tuning else 1
    identifier = load(IdentifyOptions(model=options.model))

    half = halves(data)[part]
    news = {code: cleaned(ntrex(data, code), code).gather(half) for code in NTREX}
    accuracy = report(identifier, "NTREX", news)
    print(f"Mean of {' '.join(TARGETS)}: {mean(accuracy[code] for code in TARGETS):.1%}")

    pairs = [line.split("\t") for line in lines(data / "pairs" / "yue-zh.tsv")[part::2]]
    spoken = {
        code: cleaned([pair[n] for pair in pairs], code) for n, code in enumerate(["yue", "zh"])
    }
    report(identifier, "Colloquial Cantonese", spoken)

    if not options.tuning:
        files = {code: f"{name}-eng.{name}" for code, name in TATOEBA.items()} | {
            "en": "deu-eng.eng"
        }
        short = {
            code: cleaned(lines(data / "tatoeba" / file), code) for code, file in files.items()
        }
        report(identifier, "Tatoeba", short)

    print("\nProcessor time of `contradicts`")
    for code in ("en", "zh", "bo", "de"):
        texts = pl.concat([news[code]] * 50, rechunk=True)
        start = time.process_time()
        identifier.contradicts(texts, language(code))
        print(f"{code}: {(time.process_time() - start) / len(texts) * 1e6:.1f} µs a row")


if __name__ == "__main__":
    main()
