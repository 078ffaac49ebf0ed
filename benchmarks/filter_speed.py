"""`filter --rules-only` against OpusFilter's nearest rules with CLD2, as whole processes.

Each pair is an NTREX pair with a short word of its own on both sides, so that none repeats.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import arguments, ntrex
from benchmarks.timing import BITEXTILE, timed

SCRIPTS = {"zh": "Han", "en": "Latin", "de": "Latin", "bo": "Tibetan", "ko": "Hangul"}
SCRIPTS |= {"ug": "Arabic", "mn": "Cyrillic"}


def write_side(path, texts, count):
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            turn, line = divmod(number, len(texts))
            word = "".join(chr(97 + turn // 26**place % 26) for place in range(3))
            file.write(f"{word.title()} {texts[line]}\n")


def opusfilter_steps(langs, stem=""):
    """They read STEM and each code, and write kept.STEM and each code."""
    filters = {
        "LengthFilter": {"unit": "char", "min_length": 1, "max_length": 2000},
        "LengthRatioFilter": {"unit": "char", "threshold": 6},
        "HtmlTagFilter": {},
        "TerminalPunctuationFilter": {},
        "NonZeroNumeralsFilter": {},
        "CharacterScoreFilter": {"scripts": [SCRIPTS[c] for c in langs], "thresholds": [0.2, 0.2]},
        "RepetitionFilter": {},
        "Cld2Filter": {"languages": langs},
    }
    names = [f"{stem}{code}" for code in langs]
    files = {"inputs": names, "outputs": [f"unique.{name}" for name in names]}
    kept = {"inputs": files["outputs"], "outputs": [f"kept.{name}" for name in names]}
    kept["filters"] = [{name: options} for name, options in filters.items()]
    return [
        {"type": "remove_duplicates", "parameters": files},
        {"type": "filter", "parameters": kept},
    ]


def opusfilter_config(folder, langs):
    steps = opusfilter_steps(langs)
    config = {"common": {"output_directory": str(folder), "default_n_jobs": 2}, "steps": steps}
    (folder / "opusfilter.yaml").write_text(json.dumps(config))
    return folder / "opusfilter.yaml"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--langs", nargs=2, default=["zh", "en"])
    parser.add_argument("--pairs", type=int, default=1_000_000)
    parser.add_argument("--opusfilter", help="its command; without it, only Bitextile is timed")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = [folder / code for code in options.langs]
        for file in files:
            write_side(file, ntrex(options.data, file.name), options.pairs)
        flags = "--langs", *options.langs, "--rules-only", "-o", folder / "kept.tsv"
        ours = timed(*BITEXTILE, "filter", *files, *flags)
        print(f"bitextile {ours}")
        if options.opusfilter:
            peer = timed(options.opusfilter, opusfilter_config(folder, options.langs))
            print(f"OpusFilter {peer}: {peer.seconds / ours.seconds:.1f}x")


if __name__ == "__main__":
    main()
