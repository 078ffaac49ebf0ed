"""What `filter --rules-only` keeps of NTREX's correct pairs, and catches of made-up faults.

The figures are for the articles that no rule was tuned on. Repeats in NTREX count as kept.
"""

import random
import re
from statistics import mean

import polars as pl

import bitextile
from benchmarks.data import NTREX, arguments, halves, ntrex

RELATED = ({"zh", "yue", "zh-Hant"}, {"id", "ms"}, {"bo", "dz"})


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


if __name__ == "__main__":
    main()
