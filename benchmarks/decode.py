"""`translate` against transformers' `generate`, with the same model and beam, on Multi30k's test set.

The peer gets its batches sorted by length, as a careful user would give them.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bitextile
from benchmarks.data import arguments, multi30k, write_lines
from benchmarks.timing import BITEXTILE

PEER = """
import sys, transformers
name, file = sys.argv[1:]
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
prefix = "translate English to German: " * (model.config.model_type == "t5")
lines = open(file, encoding="utf-8").read().splitlines()
order, found = sorted(range(len(lines)), key=lambda n: len(lines[n])), {}
for start in range(0, len(order), 32):
    rows = order[start : start + 32]
    batch = tokenizer([prefix + lines[n] for n in rows], return_tensors="pt", padding=True)
    longest = 5 * batch["input_ids"].shape[1] + 20
    output = model.generate(**batch, num_beams=4, max_length=longest, early_stopping=True)
    found |= zip(rows, tokenizer.batch_decode(output, skip_special_tokens=True))
print(*(found[n] for n in range(len(lines))), sep="\\n")
"""


def main():
    parser = arguments(__doc__)
    parser.add_argument("model", help="English to German")
    parser.add_argument("--lines", type=int, default=1_000)
    options = parser.parse_args()
    src, tgt = (multi30k(options.data, "test", code)[: options.lines] for code in ("en", "de"))
    bitextile.translate(options.model, ["Converted."], ("en", "de"))
    with TemporaryDirectory() as folder:
        file = write_lines(Path(folder, "test.en"), src)
        commands = {
            "bitextile": (*BITEXTILE, "translate", options.model, file, "--langs", "en", "de"),
            "transformers": (sys.executable, "-c", PEER, options.model, file),
        }
        for name, command in commands.items():
            started = time.perf_counter()
            found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            seconds = time.perf_counter() - started
            bleu = bitextile.evaluate(found.split("\n")[:-1], tgt, "de")["BLEU"].score
            print(f"{name}: {seconds:.1f} s, BLEU {bleu:.2f}")


if __name__ == "__main__":
    main()
