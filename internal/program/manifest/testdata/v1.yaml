version: 1
program: python3
args: [./tracker.py]
description: An issue tracker.
syntax: {double-dash: true, plain-at: true, separate-values: true}
capabilities: {default: [issue], opt-in: [raw]}
env:
  allow: [TRACKER_*]
  set: {PAGER: cat}
grant:
  read: [~/.tracker]
  write: ["${TRACKER_CACHE}"]
spellings:
  - pattern: ^local:(?P<path>.*)$
  - {pattern: "^:", refuse: only named remotes may be used}
flags:
  - {name: --profile, pin: work, allow: true}
groups:
  - {name: issue, summary: Work with issues., aliases: [i]}
commands:
  - name: issue list
    summary: List issues.
    description: The newest come first.
    aliases: [ls]
    effect: read
    json: {args: [--format, json], fields-flag: --fields, lines: true, shape: "{id: Int}"}
    flags:
      - &limit {name: --limit, help: How many., type: integer, default: 30, min: 1, max: 100}
      - {name: --label, list: true, split: true, choices: [bug, idea], path: no}
  - name: api
    suggested-effect: write
    capability: raw
    hidden: true
    no-double-dash: true
    stdin: The body.
    positionals:
      - {name: input, required: true, suggested-path: at, hidden: true, paging: no}
    flags: [*limit, {name: --repo, pattern: '\w+/\w+'}, {name: --parent, suggested-pattern: '\d+'}]
