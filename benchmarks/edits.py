"""What one added, changed or removed pair costs a refresh of a large source, in time and on disk.

No model scores the pairs, which is the hardest case: with one, the full refresh takes far longer
and an edit hardly any. Start-up is what the same edit takes in a workspace of 50 pairs. The last edit
is refreshed again with no cache, and must give the same files.
"""

import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import bitextile
from benchmarks.data import arguments, word_salad
from benchmarks.timing import BITEXTILE, timed

AT_ONCE = 1_000_000
CONFIG = """languages = ["zh", "en"]
language.zh.encoded = false
bitext = [{ path = "pairs.tsv", langs = ["zh", "en"] }]
"""


def as_lines(pairs):
    return pairs.write_csv(separator="\t", include_header=False, quote_style="never").encode()


def fill(folder, data, size):
    folder.mkdir(parents=True)
    (folder / "bitextile.toml").write_text(CONFIG)
    with (folder / "pairs.tsv").open("wb") as file:
        for start in range(0, size, AT_ONCE):
            file.write(as_lines(word_salad(data, min(AT_ONCE, size - start), 10 + start)))


def edit(file, name, data, seed):
    """Edit the line at a file's middle, or append one."""
    new = as_lines(word_salad(data, 1, seed))
    text = file.read_bytes()
    start = len(text) if name == "appended" else text.index(b"\n", len(text) // 2) + 1
    end = text.index(b"\n", start) + 1 if name in ("changed", "removed") else start
    with file.open("r+b") as opened:
        opened.seek(start)
        opened.write(b"" if name == "removed" else new)
        opened.write(memoryview(text)[end:])
        opened.truncate()


def megabytes(*folders):
    """A file with several names counts once."""
    files = (file.stat() for folder in folders for file in folder.rglob("*") if file.is_file())
    return sum({stat.st_ino: stat.st_size for stat in files}.values()) / 1e6


def refreshed(folder):
    cost = timed(*BITEXTILE, "refresh", "-C", folder, stdout=subprocess.DEVNULL)
    return cost, megabytes(folder / "cache", folder / "corpus")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    options = parser.parse_args()
    # A command's peak memory starts from this process's, so the text is made in another.
    with TemporaryDirectory() as temporary, ProcessPoolExecutor(1, get_context("spawn")) as apart:
        folder, tiny = Path(temporary, "large"), Path(temporary, "tiny")
        for place, size in ((tiny, 50), (folder, options.size)):
            apart.submit(fill, place, options.data, size).result()
            full, stored = refreshed(place)
        print(f"full: {full}, {stored:,.0f} MB in cache/ and corpus/", flush=True)
        print(f"nothing new: {refreshed(folder)[0]}", flush=True)
        for seed, name in enumerate(("changed", "appended", "removed", "added"), 4 * options.seed):
            for place in (tiny, folder):
                apart.submit(edit, place / "pairs.tsv", name, options.data, seed).result()
            start_up, before, (cost, stored) = refreshed(tiny)[0].seconds, stored, refreshed(folder)
            share = (cost.seconds - start_up) / (full.seconds - start_up)
            print(
                f"{name}: {cost}. Beyond a start-up of {start_up:.1f} s, {share:.1%} of the full "
                f"refresh. {stored - before:,.0f} MB or {stored / before - 1:.1%} more on disk.",
                flush=True,
            )
        last = bitextile.versions(folder)[-1]
        for path in (folder / "cache", folder / "corpus" / last.version):
            shutil.rmtree(path)
        refreshed(folder)
        print("The same with no cache:", bitextile.versions(folder)[-1].checksums == last.checksums)


if __name__ == "__main__":
    main()
