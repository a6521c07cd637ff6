"""The options for reading a table."""

import argparse
from typing import Any

from optreport.reader.options import DATE_ORDERS, DECIMALS, KEYS


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns; without it they go by number, from 1",
    )
    group.add_argument(
        "--skip-rows", type=int, metavar="N", help="lines above the header, if that is in doubt"
    )
    group.add_argument(
        "--header-rows", type=int, metavar="N", help="the header has N rows; the first names the columns"
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    group.add_argument(
        "--encoding", metavar="NAME", help="such as windows-1252 or utf-16, if the text is not UTF-8"
    )
    group.add_argument(
        "--missing",
        nargs="+",
        action="extend",
        metavar="TEXT",
        help='what means missing, such as -999 (default: NA, null, ? and the like; "" for empty cells alone)',
    )
    group.add_argument("--decimal", choices=DECIMALS, help="the decimal mark, where the file leaves it open")
    group.add_argument("--date-order", choices=DATE_ORDERS, help="of dates such as 01/02/2024, likewise")
    group.add_argument(
        "--numeric",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="their numbers are amounts, though they have leading zeros or look like dates",
    )


def reading_options(options: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as the keys of a study or the arguments of `ReadingOptions`."""
    return {key: value for key in KEYS if (value := getattr(options, key)) is not None}
