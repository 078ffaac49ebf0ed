"""What `filter --rules-only` keeps of NTREX's correct pairs, and catches of made-up faults.

The figures are for the articles that no rule was tuned on. Repeats in NTREX count as kept.
It also gives what is kept of 84000's Tibetan sutras, and how much made-up mojibake is caught.
"""

import random
import re
from statistics import mean

import polars as pl

import bitextile
from benchmarks.data import NTREX, arguments, halves, ntrex
from bitextile import formats
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import language

RELATED = ({"zh", "yue", "zh-Hant"}, {"id", "ms"}, {"bo", "dz"})
# The encodings that each language may be stored in, and those that it may be read as.
STORED = {"zh": ["gbk"], "zh-Hant": ["cp950"], "ja": ["cp932", "euc_jp"], "ko": ["cp949"]}
READ_AS = ("gbk", "cp950", "cp932", "cp949", "euc_jp", "latin-1", "cp1252")


def related(a, b):
    return any({a, b} <= group for group in RELATED)


def rejected(src, tgt, langs):
    """The share that is rejected for anything but being a repeat, and the reasons."""
    rest = bitextile.filter(pl.DataFrame({"src": src, "tgt": tgt}), langs, rules_only=True).rejected
    rest = rest.filter(~pl.col("reasons").list.first().str.ends_with("duplicate"))
    return len(rest) / len(src), dict(rest["reasons"].explode().value_counts(sort=True).rows())


def changed_number(text, draw):
    numbers = list(re.finditer(r"\d+", text))
    number = draw.choice(numbers)
    changed = int(number[0]) + draw.randint(1, 9)
    return f"{text[: number.start()]}{changed}{text[number.end() :]}"


def faults(texts, pivot, code, draw):
    """For each kind of fault, the pivot's sentences and the other side's faulty ones."""
    src, tgt = texts[pivot], texts[code]
    others = [other for other in texts if other not in (pivot, code) and not related(other, code)]
    rows = [n for n, text in enumerate(tgt) if re.search(r"\d", text)]
    return {
        "wrong language": (src, [texts[draw.choice(others)][n] for n in range(len(src))]),
        "copy": (src, src),
        "changed number": ([src[n] for n in rows], [changed_number(tgt[n], draw) for n in rows]),
        "first third": (src, [text[: len(text) // 3] for text in tgt]),
    }


def sutras(files):
    """The Tibetan and English of the units that have both. A heading often has only one."""
    langs = language("bo"), language("en")
    rows = pl.concat(rows for file in files for rows in formats.read([file], langs, ReadOptions()))
    return rows.filter(pl.all_horizontal(pl.col("src", "tgt").str.contains(r"\S")))["src", "tgt"]


def report_sutras(data, tuning):
    files = sorted((data / "low-resource" / "bo-en").iterdir())
    parts = {"tuning half": files[::2]} if tuning else {"other half": files[1::2], "all": files}
    for name, part in parts.items():
        src, tgt = sutras(part)
        share, reasons = rejected(src, tgt, ("bo", "en"))
        print(f"* bo-en sutras, {name}: {1 - share:.1%} of {len(src):,} kept", reasons)


def report_mojibake(texts):
    """Bytes that cannot be read are dropped, which leaves no U+FFFD to give the text away."""
    shares = {}
    for code, legacy in STORED.items():
        for right in ("utf-8", *legacy):
            for wrong in (name for name in READ_AS if name != right):
                garbled = [t.encode(right, "ignore").decode(wrong, "ignore") for t in texts[code]]
                case = f"{code} in {right} as {wrong}"
                shares[case] = rejected(garbled, texts["en"], (code, "en"))[0]
                print(f"{case}: {shares[case]:.1%} caught")
    worst = min(shares, key=shares.get)
    print(f"* mojibake: mean {mean(shares.values()):.1%}, least {shares[worst]:.1%} ({worst})")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the other half of the articles")
    options = parser.parse_args()
    draw = random.Random(options.seed)
    half = halves(options.data)[0 if options.tuning else 1]
    texts = {code: pl.Series(ntrex(options.data, code))[half].to_list() for code in NTREX}
    for pivot in ("zh", "en"):
        kept, caught = {}, {}
        for code in sorted(texts.keys() - {pivot}):
            share, reasons = rejected(texts[pivot], texts[code], (pivot, code))
            print(f"{pivot}-{code}: {1 - share:.1%} kept", reasons)
            if not related(pivot, code):
                kept[code] = 1 - share
                for kind, sides in faults(texts, pivot, code, draw).items():
                    caught.setdefault(kind, {})[code] = rejected(*sides, (pivot, code))[0]
        for kind, shares in {"kept": kept, **caught}.items():
            worst = min(shares, key=shares.get)
            least = f"least {shares[worst]:.1%} ({worst})"
            print(f"* {pivot}, {kind}: mean {mean(shares.values()):.1%}, {least}")
    report_sutras(options.data, options.tuning)
    report_mojibake(texts)


if __name__ == "__main__":
    main()
