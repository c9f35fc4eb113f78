"""Peak memory of `tmm predict` on a file, and on that file ten times over.

python benchmarks/predict_memory.py reviews.csv --model runs/reviews-minilm
"""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def repeat(source: Path, times: int, target: Path) -> Path:
    """The file's rows `times` over, in its own format, so that its reader is measured too."""
    data = source.read_bytes().rstrip(b"\r\n") + b"\n"
    header = b"" if source.suffix == ".jsonl" else data[: data.index(b"\n") + 1]
    with target.open("wb") as file:
        file.writelines([header] + [data[len(header) :]] * times)
    return target


def peak_megabytes(command: list[str]) -> float:
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def train_tiny_finder(folder: Path) -> str:
    """In other processes, since a child's peak memory counts what its parent held."""
    make_backbone = (
        "import sys, transformers as t;"
        "t.AutoTokenizer.from_pretrained('sentence-transformers/all-MiniLM-L6-v2').save_pretrained(sys.argv[1]);"
        "config = t.BertConfig(hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=1);"
        "t.BertModel(config).save_pretrained(sys.argv[1])"
    )
    backbone, model = str(folder / "backbone"), str(folder / "model")
    subprocess.run([sys.executable, "-c", make_backbone, backbone], check=True)
    flags = ["--task", "absa", "--dataset_name", "sample", "--learning_rate", "1e-2", "--output_dir", model]
    train = [sys.executable, "-m", "tmm_absa", "train", "--model_name_or_path", backbone, *flags]
    subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description="Peak memory of tmm predict on a file and on ten times it.")
    parser.add_argument("file", type=Path, help="JSON Lines, or a table with its header on the first line")
    parser.add_argument("--model", help="by default a tiny finder: quick, and with no large weights to hide growth")
    parser.add_argument("--format", choices=["jsonl", "parquet", "csv"], default="jsonl", help="of the output")
    args = parser.parse_args()

    print(f"{platform.platform()}, {os.cpu_count()} cores; {args.model or 'tiny model'}; to {args.format}")
    peaks = []
    with TemporaryDirectory() as folder:
        model = args.model or train_tiny_finder(Path(folder))
        for times in (1, 10):
            source = repeat(args.file, times, Path(folder) / f"input{times}{args.file.suffix}")
            flags = ["--model", model, "--output", f"{folder}/output{times}.{args.format}", "--device", "cpu"]
            started = time.perf_counter()
            peaks.append(peak_megabytes([sys.executable, "-m", "tmm_absa", "predict", str(source), *flags]))
            print(
                f"{times:>2}x the file: peak {peaks[-1]:,.0f} MiB, {time.perf_counter() - started:,.1f} s", flush=True
            )
    print(f"Peak memory grows by {peaks[1] / peaks[0] - 1:.1%}.")


if __name__ == "__main__":
    main()
