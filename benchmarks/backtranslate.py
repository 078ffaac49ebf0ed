"""The backtranslate flow on Multi30k: 5,000 pairs, and 12,000 other lines in each language.

Mining is turned off, so that the baseline has the given pairs and no others.
"""

import random
import time
from pathlib import Path

import bitextile
from benchmarks.data import arguments, multi30k, write_lines
from bitextile.storage.rounds import Rounds

CONFIG = """languages = ["en", "de"]
plan = { hubs = [], bridges = [], all_pairs_up_to = 0, groups = { a = ["en"], b = ["de"] } }
backtranslate = { max_rounds = 2 }
text = [{ path = "text.en", lang = "en" }, { path = "text.de", lang = "de" }]
bitext = [
  { path = ["train.en", "train.de"], langs = ["en", "de"], trusted = true },
  { path = ["dev.en", "dev.de"], langs = ["en", "de"], split = "dev" },
  { path = ["test.en", "test.de"], langs = ["en", "de"], split = "test" },
]
"""


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="the workspace to make, or to resume")
    options = parser.parse_args()
    folder, order = options.folder, random.Random(options.seed).sample(range(29_000), 29_000)
    for code, own in (("en", order[5_000:17_000]), ("de", order[17_000:])):
        lines = multi30k(options.data, "train", code)
        write_lines(folder / f"train.{code}", [lines[n] for n in order[:5_000]])
        write_lines(folder / f"text.{code}", [lines[n] for n in own])
        for split in ("dev", "test"):
            write_lines(folder / f"{split}.{code}", multi30k(options.data, split, code))
    (folder / "bitextile.toml").write_text(CONFIG)
    for flow in (bitextile.refresh, bitextile.backtranslate):
        started = time.monotonic()
        flow(folder)
        print(f"{flow.__name__}: {time.monotonic() - started:.0f} s", flush=True)
    for number, results in enumerate(Rounds(folder / "rounds").loops()[-1].rounds):
        for name, result in results.items():
            src, tgt = name.split("-")
            found = bitextile.translate(folder / result.model, folder / f"test.{src}")["text"]
            bleu = bitextile.evaluate(found, folder / f"test.{tgt}", tgt)["BLEU"].score
            print(f"round {number} {name}: test BLEU {bleu:.1f}, dev chrF {result.chrf:.1f}")
    print(bitextile.versions(folder)[-1].synthetic)


if __name__ == "__main__":
    main()
