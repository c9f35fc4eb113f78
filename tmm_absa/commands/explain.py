"""`tmm explain`: which words each aspect attends to."""

import argparse
from pathlib import Path

from tmm_absa.messages import UserError, note

LONGEST_TEXT = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", help="a sentence or a review")
    parser.add_argument("--model", required=True, action="append", help="a folder or Hub id; repeat it to compare")
    parser.add_argument("--aspects", nargs="+", help="terms or categories (default: those that an absa model finds)")
    parser.add_argument("--layer", type=int, default=-1, help="counted from 1, or back from -1 (default: the last)")
    parser.add_argument("--output", type=Path, default=Path("attention.html"), help="default: attention.html")


def run(args: argparse.Namespace) -> None:
    if args.output.suffix.lower() not in {".html", ".htm"}:
        raise UserError(f"--output {args.output} should end in .html")
    if len(args.text) > LONGEST_TEXT:
        raise UserError(f"the page shows a text of up to {LONGEST_TEXT:,} characters, and this has {len(args.text):,}")
    # These import torch, which --help need not wait for.
    from tmm_absa.inference.attention import explain
    from tmm_absa.report.attention import render_attention

    explained = [(model, explain(model, args.text, args.aspects, args.layer)) for model in args.model]
    args.output.parent.mkdir(parents=True, exist_ok=True)
    args.output.write_text(render_attention(args.text, explained, args.layer), encoding="utf-8")
    note(f"Wrote {args.output}")
