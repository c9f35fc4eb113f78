import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_trains_on_the_sample_outside_the_checkout(backbone, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("tmm_absa-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert {"tmm_absa/report/assets/report.html", "tmm_absa/training/card.md.jinja"} <= set(archive.namelist())
    program = (
        "import modeling_tmm, run_tmm, tmm_absa.cli as cli\n"
        "assert all('site' in module.__file__.split('/') for module in (modeling_tmm, run_tmm, cli))\n"
        "cli.main()"
    )
    flags = ["--task", "absa", "--dataset_name", "sample", "--model_name_or_path", backbone, "--max_steps", "2"]
    subprocess.run(
        [sys.executable, "-c", program, "train", *flags, "--output_dir", "out"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )
    assert (tmp_path / "out" / "test_results.json").exists()
