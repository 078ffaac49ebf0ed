"""Every command, the Python API, the flows and the page, on a small input and on a large one.

The text is Multi30k's French and Czech, which nothing was tuned on. Past its 29,000 lines, each line
is two captions. `models` is for what runs a neural model, and `rules` for all else.
"""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.data import arguments, multi30k, write_lines
from benchmarks.timing import BITEXTILE, timed

LANGS = "--langs fr cs"
SIZES = {"small": {"models": 100, "rules": 100}, "large": {"models": 1_000, "rules": 290_000}}
FILES = {"small": 10, "large": 1_000}
UNSCORED = 'languages = ["fr", "cs"]\nlanguage.cs.encoded = false\n'
CONFIGS = {
    "mined": 'languages = ["fr", "cs"]\n'
    'text = [{ path = "../models.fr", lang = "fr" }, { path = "../models.cs", lang = "cs" }]',
    "given": UNSCORED + 'bitext = [{ path = "../rules.tsv", langs = ["fr", "cs"] }]\n'
    'text = [{ path = "../other.fr", lang = "fr" }]',
    "files": UNSCORED + 'bitext = [{ path = "../parts/*.tsv", langs = ["fr", "cs"] }]\n'
    'text = [{ path = "../parts/*.fr", lang = "fr" }]',
    "loop": UNSCORED + 'bitext = [{ path = "../models.tsv", langs = ["fr", "cs"] }]\n'
    'text = [{ path = "../few.fr", lang = "fr" }]\n'
    "backtranslate = { max_rounds = 1, training.steps = 25 }",
}
ON_FILES = [
    "embed models.fr --lang fr -o out.npy",
    f"mine models.fr models.cs {LANGS} -o out.tsv",
    f"mine --documents models.fr models.cs {LANGS} -o out.tsv",
    f"filter models.tsv {LANGS} -o out.tsv",
    f"score models.tsv {LANGS} -o out.tsv",
    f"align models.tsv {LANGS}",
    f"calibrate judged.tsv {LANGS} -o out.json",
    f"evaluate-qe judged.tsv {LANGS}",
    f"train-qe judged.tsv {LANGS} --encoder MINILM --epochs 1 --freeze 10 -o qe",
    f"train models.tsv {LANGS} --dev dev.tsv --steps 25 -o model",
    "translate model models.fr",
    "evaluate few.fr models.fr --lang fr",
    f"filter --rules-only rules.tsv {LANGS} -o out.tsv",
    f"align --method statistical rules.tsv {LANGS}",
    f"lexicon rules.tsv {LANGS} -o out.tsv",
    "identify rules.fr",
    "train-identifier rules.fr rules.cs --lang fr --lang cs -o out.bin",
    "fold rules.fr --lang fr",
    "tokenize rules.fr --lang fr",
    "pick other.fr --seen models.fr --lang fr --words 2000 -o out.txt",
]
IN_WORKSPACES = [
    "init new",
    "plan -C mined",
    "refresh -C mined",
    "refresh -C files",
    "backtranslate -C loop",
    "refresh -C given",
    "refresh -C given # with nothing new",
    "refresh -C given # with one pair more",
    "select -C given --annotator A",
    *(
        f"{command} -C given"
        for command in (
            *("versions", "explain nothing", "diff v0001", "verify", "tag v0001 a", "untag a"),
            *("rollback v0001", "release", "prune", "export --text truecase -o data", "batches"),
            *("batches export b1 -o b1.xlsx", "batches import b1.xlsx"),
        )
    ),
    "restore data rules.fr --lang fr",
]
# These are timed when the imports and the encoder are loaded.
CALLS = [
    "embed('models.fr', 'fr')",
    "score('models.tsv', ('fr', 'cs'))",
    "filter('rules.tsv', ('fr', 'cs'), rules_only=True)",
    "pairs('given')",
    "explain('nothing', 'given')",
]
API = """
import sys, time, bitextile
bitextile.score("dev.tsv", ("fr", "cs"))
bitextile.explain("first", "given")
for call in sys.argv[1:]:
    started = time.perf_counter()
    eval("bitextile." + call)
    print(f"| Python: {call} | {time.perf_counter() - started:.2f} s |", flush=True)
"""


@dataclass
class Inputs:
    folder: Path
    captions: dict[str, list[str]]

    def lines(self, code, count, start=0):
        own = self.captions[code]
        if count <= len(own):
            return (own * 2)[start : start + count]
        turns = (divmod(n, len(own)) for n in range(count))
        return [
            f"{own[n].rstrip('.')}, {own[(n + start + turn + 1) % len(own)]}" for turn, n in turns
        ]

    def pairs(self, count, start=0):
        sides = (self.lines(code, count, start) for code in ("fr", "cs"))
        return list(map("\t".join, zip(*sides, strict=True)))

    def write(self, size):
        files, few = {}, SIZES[size]["models"]
        for kind, count in SIZES[size].items():
            files |= {f"{kind}.{code}": self.lines(code, count) for code in ("fr", "cs")}
            files[f"{kind}.tsv"] = self.pairs(count)
        files["other.fr"] = self.lines("fr", SIZES[size]["rules"], 14_000)
        files |= {"few.fr": self.lines("fr", few, 14_000), "dev.tsv": self.pairs(20, 28_000)}
        wrong = zip(files["few.fr"], files["models.cs"], strict=True)
        files["judged.tsv"] = [f"{pair}\t1" for pair in self.pairs(few // 2)]
        files["judged.tsv"] += [f"{a}\t{b}\t0" for a, b in wrong][few // 2 :]
        for n in range(FILES[size]):
            files[f"parts/{n}.tsv"] = self.pairs(10, 10 * n)
            files[f"parts/{n}.fr"] = self.lines("fr", 10, 14_000 + 10 * n)
        files |= {f"{name}/bitextile.toml": [config] for name, config in CONFIGS.items()}
        for name, lines in files.items():
            write_lines(self.folder / name, lines)


def page(folder):
    def seconds(label, started):
        print(f"| {label} | {time.perf_counter() - started:.3f} s |", flush=True)

    own = {"cwd": folder / "given", "text": True}
    token = (
        subprocess.check_output([*BITEXTILE, "batches", "link", "A"], **own).split("#")[1].strip()
    )
    started = time.perf_counter()
    with subprocess.Popen(
        [*BITEXTILE, "serve", "--port", "0"], stdout=subprocess.PIPE, **own
    ) as served:
        url = [served.stdout.readline() for _ in range(2)][1].split()[1].rstrip(",")
        seconds("serve, until it is ready", started)
        secret = {"authorization": f"Bearer {token}"}
        with httpx.Client(base_url=url, headers=secret, trust_env=False, timeout=60) as client:
            answer = {"item": "b1-1", "text": "Pes běží."}
            event = answer | {"request": "1", "action": "translate"}
            for path, body in (("batches/1", None), ("events", event), ("warnings", answer)):
                started = time.perf_counter()
                client.request(
                    "POST" if body else "GET", f"/api/{path}", json=body
                ).raise_for_status()
                seconds(f"The page: {path}", started)
        served.terminate()


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="for the inputs; its subfolder is made afresh")
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("--only", nargs="+", help="commands, or `api` or `page`")
    options = parser.parse_args()
    folder = options.folder / options.size
    shutil.rmtree(folder, ignore_errors=True)
    captions = {code: multi30k(options.data, "train", code) for code in ("fr", "cs")}
    with ProcessPoolExecutor(1) as apart:  # A command's peak memory starts from this process's.
        apart.submit(Inputs(folder, captions).write, options.size).result()
    encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    with (folder / "log").open("w") as log:
        for line in (*ON_FILES, *IN_WORKSPACES):
            command = line.replace("MINILM", encoder).partition(" #")[0].split()
            if options.only and command[0] not in options.only:
                continue
            if "one pair more" in line:
                with (folder / "rules.tsv").open("a") as file:
                    file.write("Il pleut beaucoup.\tHodně prší.\n")
            cost = timed(*BITEXTILE, *command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
            print(f"| {line} | {cost} |", flush=True)
    if "api" in (options.only or ["api"]):
        subprocess.run([sys.executable, "-c", API, *CALLS], cwd=folder, check=True)
    if "page" in (options.only or ["page"]):
        page(folder)


if __name__ == "__main__":
    main()
