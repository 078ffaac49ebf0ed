"""What one added, changed or removed pair costs a refresh of a large source, in time and on disk.

No model scores the pairs, which is the hardest case: with one, the full refresh takes far longer
and an edit hardly any. The last edit is refreshed again with no cache, and must give the same files.
"""

import shutil
import subprocess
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


def edit(file, name, new):
    """Edit the line at a file's middle, or append one."""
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
    parser.add_argument("--folder", type=Path, help="keep the workspace here")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(exist_ok=True)
        (folder / "bitextile.toml").write_text(CONFIG)
        with (folder / "pairs.tsv").open("wb") as file:
            for start in range(0, options.size, AT_ONCE):
                size = min(AT_ONCE, options.size - start)
                file.write(as_lines(word_salad(options.data, size, options.seed + 1 + start)))
        full, stored = refreshed(folder)
        print(f"full: {full}, {stored:,.0f} MB in cache/ and corpus/", flush=True)
        print(f"nothing new: {refreshed(folder)[0]}", flush=True)
        new = word_salad(options.data, 4, options.seed).iter_slices(1)
        for name, pair in zip(("changed", "appended", "removed", "added"), new, strict=True):
            edit(folder / "pairs.tsv", name, as_lines(pair))
            before, (cost, stored) = stored, refreshed(folder)
            print(
                f"{name}: {cost}, {cost.seconds / full.seconds:.1%} of the full refresh, "
                f"{stored - before:,.0f} MB or {stored / before - 1:.1%} more on disk",
                flush=True,
            )
        last = bitextile.versions(folder)[-1]
        for path in (folder / "cache", folder / "corpus" / last.version):
            shutil.rmtree(path)
        refreshed(folder)
        print("The same with no cache:", bitextile.versions(folder)[-1].checksums == last.checksums)


if __name__ == "__main__":
    main()
