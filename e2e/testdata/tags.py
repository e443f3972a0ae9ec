"""A small argparse program, for the tests of skein import."""

import argparse
import json

parser = argparse.ArgumentParser(description="Keep tags.")
tag = parser.add_subparsers().add_parser("tag", help="manage tags")
add = tag.add_subparsers().add_parser("add", aliases=["a"], help="add tags")
add.add_argument("names", nargs="+")
add.add_argument("--colour", choices=["red", "blue"], required=True)
add.add_argument("--json", action="store_true", help="print JSON")
print(json.dumps(vars(parser.parse_args())))
