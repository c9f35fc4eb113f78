"""`tmm report`: predictions as one page for an analyst."""

import argparse
from pathlib import Path

from tqdm import tqdm

from tmm_absa.data.reading import add_read_arguments, read_options, read_records
from tmm_absa.messages import UserError, note
from tmm_absa.report.build import build_report
from tmm_absa.report.dates import ORDERS
from tmm_absa.report.page import render_page
from tmm_absa.report.splits import PERIODS
from tmm_absa.report.summary import is_summary, write_summary
from tmm_absa.report.topics import read_topics


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path, help="the output of `tmm predict`, or any file of labelled aspects")
    parser.add_argument("--output", type=Path, default=Path("report.html"), help="the page (default: report.html)")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the summary table here")
    parser.add_argument("--title", default="What reviewers praise and criticise", help="the page's heading")
    parser.add_argument("--by", metavar="COLUMN", help="compare the values of this column")
    parser.add_argument("--date", metavar="COLUMN", help="show a trend over this column of dates")
    parser.add_argument("--date_order", choices=ORDERS, help="how to read a date such as 01/02/2024")
    parser.add_argument("--period", choices=PERIODS, help="the trend's step (default: what suits the reviews)")
    parser.add_argument(
        "--groups", type=Path, metavar="FILE", help="your own topics, one a line: `Staff: waiter, host`"
    )
    for flag in ("praise", "criticism"):
        parser.add_argument(
            f"--{flag}", nargs="+", action="extend", default=[], metavar="LABEL", help=f"labels that count as {flag}"
        )
    add_read_arguments(parser)


def _check_outputs(args: argparse.Namespace) -> None:
    if args.output.suffix.lower() not in {".html", ".htm"}:
        raise UserError(f"--output {args.output} should end in .html. For the summary table, use --csv FILE.")
    taken = [args.predictions, args.groups]
    for output in filter(None, (args.output, args.csv)):
        for other in filter(None, taken):
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise UserError(f"Writing {output} would overwrite {other}. Choose another name.")
        taken.append(output)
    if args.csv and args.csv.is_file() and args.csv.stat().st_size and not is_summary(args.csv):
        raise UserError(f"--csv names the table to write, and {args.csv} holds something else. Choose another name.")


def run(args: argparse.Namespace) -> None:
    _check_outputs(args)
    if not args.date and (args.period or args.date_order):
        raise UserError("--period and --date_order need a column of dates: add --date COLUMN.")
    records = read_records(args.predictions, read_options(args))
    report = build_report(
        tqdm(records, "Reading", unit=" rows", leave=False, disable=None, delay=2),
        str(args.predictions),
        by=args.by,
        date=args.date,
        date_order=args.date_order,
        period=args.period,
        topics=args.groups and read_topics(args.groups),
        praise=args.praise,
        criticism=args.criticism,
    )
    page = render_page(report, args.title)
    args.output.parent.mkdir(parents=True, exist_ok=True)
    args.output.write_text(page, encoding="utf-8", errors="replace")
    if args.csv:
        args.csv.parent.mkdir(parents=True, exist_ok=True)
        with args.csv.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to see UTF-8
            write_summary(report.tally, file)
    for line in report.notes:
        note(line)
    note(f"Wrote {args.output}{f' and {args.csv}' if args.csv else ''}: {', '.join(report.facts)}.")
