"""A small Click program, for the tests of skein import."""

import json
import sys

import click


@click.group()
def notes():
    """Keep notes."""


@notes.command()
@click.argument("file", type=click.File())
@click.option("--lines", type=click.IntRange(1, 100), default=10, show_default=True, help="How many to show.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def show(file, lines, as_json):
    """Show a note."""
    found = file.read().splitlines()[:lines]
    print(json.dumps({"lines": found}) if as_json else "\n".join(found))


@notes.command()
@click.option("--text", help="The text, or @file to read it.")
def send(text):
    """Send a note."""
    sys.stdout.write(open(text[1:]).read() if text.startswith("@") else text)


notes()
