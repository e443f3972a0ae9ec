# restic 0.18.1, from "skein import restic" and a model-made review. The help texts
# are restic's: https://restic.net, BSD 2-Clause licence.
#
# Set RESTIC_REPOSITORY, and RESTIC_PASSWORD or RESTIC_PASSWORD_FILE. Only what is in
# the output directory can be backed up. The --files-from flags are hidden, since
# the lists that they read name further paths.
version: 1
program: restic
description: Backs files up to an encrypted repository, and restores them.
syntax: {double-dash: true, plain-at: true}
capabilities: {opt-in: [repair, key-remove]}
env:
  allow: [RESTIC_*, AWS_*, AZURE_*, B2_*, GOOGLE_*, OS_*]
grant:
  read: ['${RESTIC_PASSWORD_FILE}', '${RESTIC_CACERT}', '${GOOGLE_APPLICATION_CREDENTIALS}']
  write: ['${RESTIC_REPOSITORY}', '${RESTIC_CACHE_DIR}', '${XDG_CACHE_HOME}/restic', ~/.cache/restic]

# None of these is allowed, so the agent sets one only where a command lists it.
flags:
  - {name: --cacert}
  - {name: --cache-dir}
  - {name: --cleanup-cache}
  - {name: --compression}
  - {name: --http-user-agent}
  - {name: --insecure-no-password}
  - {name: --insecure-tls}
  - {name: --json}
  - {name: --key-hint}
  - {name: --limit-download}
  - {name: --limit-upload}
  - {name: --no-cache}
  - {name: --no-extra-verify}
  - {name: --no-lock}
  - {name: --option}
  - {name: --pack-size}
  - {name: --password-command}
  - {name: --password-file}
  - {name: --quiet}
  - {name: --repo}
  - {name: --repository-file}
  - {name: --retry-lock}
  - {name: --stuck-request-timeout}
  - {name: --tls-client-cert}
  - {name: --verbose}

groups:
  - {name: key, summary: Manage keys (passwords)}
  - {name: repair, summary: Repair the repository}

commands:
  - name: backup
    summary: Create a new backup of files and/or directories
    effect: write
    json: {args: [--json, --quiet], shape: '{snapshot_id: String, files_new: Int, files_changed: Int, files_unmodified: Int, dirs_new: Int, dirs_changed: Int, dirs_unmodified: Int, data_added: Int, data_added_packed: Int, total_files_processed: Int, total_bytes_processed: Int, total_duration: Float}'}
    positionals: [{name: paths, help: Files and folders to back up, list: true, required: true, path: value}]
    flags:
      - {name: --dry-run, help: 'do not upload or write any data, just show what would be done', type: boolean}
      - &exclude {name: --exclude, help: exclude a pattern, list: true}
      - {name: --exclude-caches, help: excludes cache directories that are marked with a CACHEDIR.TAG file, type: boolean}
      - &exclude-file {name: --exclude-file, help: read exclude patterns from a file, list: true, path: value}
      - {name: --exclude-if-present, hidden: true}
      - {name: --exclude-larger-than, help: 'max size of the files to be backed up (allowed suffixes: k/K, m/M, g/G, t/T)'}
      - {name: --files-from, hidden: true}
      - {name: --files-from-raw, hidden: true}
      - {name: --files-from-verbatim, hidden: true}
      - {name: --force, help: 'force re-reading the source files/directories (overrides the "parent" flag)', type: boolean}
      - &group-by {name: --group-by, help: 'group snapshots by host, paths and/or tags, separated by comma (disable grouping with '''')', default: 'host,paths'}
      - {name: --host, help: set the hostname for the snapshot manually, allow: true}
      - &iexclude {name: --iexclude, help: same as --exclude pattern but ignores the casing of filenames, list: true}
      - &iexclude-file {name: --iexclude-file, help: same as --exclude-file but ignores casing of filenames in patterns, list: true, path: value}
      - {name: --ignore-ctime, help: ignore ctime changes when checking for modified files, type: boolean}
      - {name: --ignore-inode, help: ignore inode number and ctime changes when checking for modified files, type: boolean}
      - {name: --no-scan, help: do not run scanner to estimate size of backup, type: boolean}
      - {name: --one-file-system, help: 'exclude other file systems, don''t cross filesystem boundaries and subvolumes', type: boolean}
      - {name: --parent, help: use this parent snapshot}
      - {name: --read-concurrency, help: read n files concurrently, type: integer}
      - {name: --skip-if-unchanged, help: skip snapshot creation if identical to parent snapshot, type: boolean}
      - {name: --stdin, hidden: true}
      - {name: --stdin-filename, hidden: true}
      - {name: --stdin-from-command, hidden: true}
      - {name: --tag, help: 'add tags for the new snapshot in the format tag[,tag,...]', list: true}
      - {name: --time, help: 'time of the backup (ex. ''2012-11-01 22:08:41'') (default: now)'}
      - {name: --with-atime, help: store the atime for all files and directories, type: boolean}
  - name: check
    summary: Check the repository for errors
    effect: read
    json: {args: [--json], shape: '{num_errors: Int, broken_packs: [String], suggest_repair_index: Boolean, suggest_prune: Boolean}'}
    flags:
      - {name: --read-data, help: read all data blobs, type: boolean}
      - {name: --read-data-subset, help: 'read a subset of data packs, specified as ''n/t'' for specific part, or either ''x%'' or ''x.y%'' or a size in bytes with suffixes k/K, m/M, g/G, t/T for a random subset'}
      - {name: --with-cache, help: 'use existing cache, only read uncached data from repository', type: boolean}
      - &no-lock {name: --no-lock, type: boolean, pin: ['true']}
  - name: diff
    summary: Show differences between two snapshots
    effect: read
    json: {args: [--json], lines: true, shape: '{message_type: String, path: String, modifier: String, changed_files: Int, added: JSON, removed: JSON}'}
    positionals: [{name: from, help: A snapshot ID, required: true}, {name: to, help: A snapshot ID, required: true}]
    flags: [{name: --metadata, help: print changes in metadata, type: boolean}, *no-lock]
  - name: dump
    summary: Print a backed-up file to stdout
    effect: read
    positionals:
      - &snapshot-id {name: snapshot-id, help: 'A snapshot ID, or latest', required: true}
      - {name: file, help: A path in the snapshot, required: true, path: no}
    flags:
      - {name: --archive, help: archive format of a folder, default: tar, choices: [tar, zip]}
      - &host {name: --host, help: 'only consider snapshots for this host, when snapshot ID "latest" is given', list: true}
      - &path {name: --path, help: 'only consider snapshots including this (absolute) path, when snapshot ID "latest" is given', list: true, path: no}
      - &tag {name: --tag, help: 'only consider snapshots including tag[,tag,...], when snapshot ID "latest" is given', list: true}
      - {name: --target, hidden: true}
      - *no-lock
  - name: find
    summary: 'Find a file, a directory or restic IDs'
    effect: read
    json: {args: [--json], shape: '[{snapshot: String, hits: Int, matches: [{path: String, type: String, size: Int, permissions: String, mtime: DateTime, uid: Int, gid: Int}]}]'}
    positionals: [{name: pattern, list: true, required: true}]
    flags:
      - {name: --blob, hidden: true}
      - &host2 {name: --host, help: only consider snapshots for this host, list: true}
      - {name: --human-readable, hidden: true}
      - {name: --ignore-case, help: ignore case for pattern, type: boolean}
      - {name: --long, hidden: true}
      - {name: --newest, help: newest modification date/time}
      - {name: --oldest, help: oldest modification date/time}
      - {name: --pack, hidden: true}
      - &path2 {name: --path, help: only consider snapshots including this (absolute) path, list: true, path: no}
      - {name: --reverse, help: reverse sort order oldest to newest, type: boolean}
      - {name: --show-pack-id, hidden: true}
      - {name: --snapshot, help: snapshot id to search in, list: true}
      - &tag2 {name: --tag, help: 'only consider snapshots including tag[,tag,...]', list: true}
      - {name: --tree, hidden: true}
      - *no-lock
  - name: forget
    summary: Remove snapshots from the repository
    effect: destructive
    json: {args: [--json]}
    positionals: [&snapshot-id2 {name: snapshot-id, list: true}]
    flags:
      - {name: --keep-last, help: 'keep the last n snapshots (use ''unlimited'' to keep all snapshots)', type: integer}
      - {name: --keep-hourly, help: 'keep the last n hourly snapshots (use ''unlimited'' to keep all hourly snapshots)', type: integer}
      - {name: --keep-daily, help: 'keep the last n daily snapshots (use ''unlimited'' to keep all daily snapshots)', type: integer}
      - {name: --keep-weekly, help: 'keep the last n weekly snapshots (use ''unlimited'' to keep all weekly snapshots)', type: integer}
      - {name: --keep-monthly, help: 'keep the last n monthly snapshots (use ''unlimited'' to keep all monthly snapshots)', type: integer}
      - {name: --keep-yearly, help: 'keep the last n yearly snapshots (use ''unlimited'' to keep all yearly snapshots)', type: integer}
      - {name: --keep-within, help: keep snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-within-hourly, help: keep hourly snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-within-daily, help: keep daily snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-within-weekly, help: keep weekly snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-within-monthly, help: keep monthly snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-within-yearly, help: keep yearly snapshots that are newer than duration (eg. 1y5m7d2h) relative to the latest snapshot}
      - {name: --keep-tag, help: keep snapshots with this taglist, list: true}
      - {name: --unsafe-allow-remove-all, help: allow deleting all snapshots of a snapshot group, type: boolean}
      - *host2
      - *tag2
      - *path2
      - {name: --compact, hidden: true}
      - *group-by
      - {name: --dry-run, help: 'do not delete anything, just print what would be done', type: boolean}
      - {name: --prune, help: 'automatically run the ''prune'' command if snapshots have been removed', type: boolean}
      - &max-unused {name: --max-unused, help: tolerate given limit of unused data, default: '5%'}
      - &max-repack-size {name: --max-repack-size, help: 'stop after repacking this much data in total (allowed suffixes for size: k/K, m/M, g/G, t/T)'}
      - &repack-cacheable-only {name: --repack-cacheable-only, help: only repack packs which are cacheable, type: boolean}
      - &repack-small {name: --repack-small, help: repack pack files below 80% of target pack size, type: boolean}
      - &repack-uncompressed {name: --repack-uncompressed, help: repack all uncompressed data, type: boolean}
      - &repack-smaller-than {name: --repack-smaller-than, help: 'pack below-limit packfiles (allowed suffixes: k/K, m/M)'}
  - name: init
    summary: Initialize a new repository
    effect: write
    json: {args: [--json]}
    flags:
      - {name: --copy-chunker-params, hidden: true}
      - {name: --from-insecure-no-password, hidden: true}
      - {name: --from-key-hint, hidden: true}
      - {name: --from-password-command, hidden: true}
      - {name: --from-password-file, hidden: true}
      - {name: --from-repo, hidden: true}
      - {name: --from-repository-file, hidden: true}
      - {name: --repository-version, help: 'repository format version to use, allowed values are a format version, ''latest'' and ''stable''', default: stable}
  - name: key list
    summary: List keys (passwords)
    effect: read
    json: {args: [--json], shape: '[{id: String, current: Boolean, userName: String, hostName: String, created: String}]'}
    flags: [*no-lock]
  - name: key remove
    summary: Remove key ID (password) from the repository
    effect: destructive
    capability: key-remove
    positionals: [{name: id, required: true}]
  - name: list
    summary: List objects in the repository
    effect: read
    positionals: [{name: kind, required: true, choices: [blobs, packs, index, snapshots, keys, locks]}]
    flags: [*no-lock]
  - name: ls
    summary: 'List files in a snapshot, after a row for the snapshot itself'
    effect: read
    json: {args: [--json], lines: true, shape: '{message_type: String, name: String, path: String, type: String, size: Int, permissions: String, mtime: DateTime, uid: Int, gid: Int}'}
    positionals: [*snapshot-id, {name: dir, help: Absolute folders in the snapshot, list: true, path: no}]
    flags:
      - *host
      - {name: --human-readable, hidden: true}
      - {name: --long, hidden: true}
      - {name: --ncdu, hidden: true}
      - *path
      - {name: --recursive, help: include files in subfolders of the listed directories, type: boolean}
      - {name: --reverse, help: reverse sorted output, type: boolean}
      - {name: --sort, help: sort output by, default: name, choices: [name, size, time, mtime, atime, ctime, extension]}
      - *tag
      - *no-lock
  - name: migrate
    summary: Apply migrations
    effect: destructive
    capability: repair
    positionals: [{name: migration-name, list: true}]
    flags: [{name: --force, help: apply a migration a second time, type: boolean}]
  - name: prune
    summary: Remove unneeded data from the repository
    effect: destructive
    flags:
      - {name: --dry-run, help: 'do not modify the repository, just print what would be done', type: boolean}
      - *max-repack-size
      - *max-unused
      - *repack-cacheable-only
      - *repack-small
      - *repack-smaller-than
      - *repack-uncompressed
      - {name: --unsafe-recover-no-free-space, help: 'UNSAFE, READ THE DOCUMENTATION BEFORE USING! Try to recover a repository stuck with no free space'}
  - name: recover
    summary: Recover data from the repository not referenced by snapshots
    effect: write
  - name: repair index
    summary: Build a new index
    effect: destructive
    flags: [{name: --read-all-packs, help: read all pack files to generate new index from scratch, type: boolean}]
  - name: repair packs
    summary: Salvage damaged pack files
    effect: destructive
    positionals: [{name: pack-ids, list: true}]
  - name: repair snapshots
    summary: Repair snapshots
    effect: destructive
    positionals: [*snapshot-id2]
    flags:
      - &dry-run {name: --dry-run, help: 'do not do anything, just print what would be done', type: boolean}
      - &forget {name: --forget, help: remove original snapshots after creating new ones, type: boolean}
      - *host2
      - *path2
      - *tag2
  - name: restore
    summary: Extract the data from a snapshot
    effect: destructive
    json: {args: [--json, --quiet], shape: '{total_files: Int, files_restored: Int, files_skipped: Int, total_bytes: Int, bytes_restored: Int}'}
    positionals: [*snapshot-id]
    flags:
      - {name: --delete, help: delete files from target directory if they do not exist in snapshot, type: boolean}
      - {name: --dry-run, help: 'do not write any data, just show what would be done', type: boolean}
      - *exclude
      - *exclude-file
      - {name: --exclude-xattr, help: exclude xattr by pattern, list: true}
      - *host
      - *iexclude
      - *iexclude-file
      - {name: --iinclude, help: same as --include pattern but ignores the casing of filenames, list: true}
      - {name: --iinclude-file, help: same as --include-file but ignores casing of filenames in patterns, list: true, path: value}
      - {name: --include, help: include a pattern, list: true}
      - {name: --include-file, help: read include patterns from a file, list: true, path: value}
      - {name: --include-xattr, help: include xattr by pattern, list: true}
      - {name: --overwrite, help: 'overwrite behavior, one of (always|if-changed|if-newer|never)', default: always, choices: [always, if-changed, if-newer, never]}
      - *path
      - {name: --sparse, help: restore files as sparse, type: boolean}
      - *tag
      - {name: --target, help: directory to extract data to, required: true, path: value}
      - {name: --verify, help: verify restored files content, type: boolean}
  - name: rewrite
    summary: Rewrite snapshots to exclude unwanted files
    effect: destructive
    positionals: [*snapshot-id2]
    flags:
      - *dry-run
      - *exclude
      - *exclude-file
      - *forget
      - *host2
      - *iexclude
      - *iexclude-file
      - {name: --new-host, help: replace hostname, allow: true}
      - {name: --new-time, help: replace time of the backup}
      - *path2
      - {name: --snapshot-summary, help: create snapshot summary record if it does not exist, type: boolean}
      - *tag2
  - name: snapshots
    summary: List all snapshots
    effect: read
    json: {args: [--json], shape: '[{id: String, short_id: String, time: DateTime, parent: String, tree: String, paths: [String], hostname: String, username: String, tags: [String], excludes: [String], program_version: String, summary: {backup_start: DateTime, backup_end: DateTime, files_new: Int, files_changed: Int, files_unmodified: Int, dirs_new: Int, dirs_changed: Int, dirs_unmodified: Int, data_added: Int, data_added_packed: Int, total_files_processed: Int, total_bytes_processed: Int}}]'}
    positionals: [*snapshot-id2]
    flags:
      - {name: --compact, hidden: true}
      - {name: --group-by, hidden: true}
      - *host2
      - {name: --latest, help: only show the last n snapshots for each host and path, type: integer}
      - *path2
      - *tag2
      - *no-lock
  - name: stats
    summary: Scan the repository and show basic statistics
    effect: read
    json: {args: [--json], shape: '{total_size: Int, total_file_count: Int, total_blob_count: Int, snapshots_count: Int, total_uncompressed_size: Int, compression_ratio: Float}'}
    positionals: [*snapshot-id2]
    flags:
      - *host2
      - {name: --mode, help: counting mode, default: restore-size, choices: [restore-size, files-by-contents, blobs-per-file, raw-data]}
      - *path2
      - *tag2
      - *no-lock
  - name: tag
    summary: Modify tags on snapshots
    effect: write
    json: {args: [--json]}
    positionals: [*snapshot-id2]
    flags:
      - {name: --add, help: 'tags which will be added to the existing tags in the format tag[,tag,...]', list: true}
      - *host2
      - *path2
      - {name: --remove, help: 'tags which will be removed from the existing tags in the format tag[,tag,...]', list: true}
      - {name: --set, help: 'tags which will replace the existing tags in the format tag[,tag,...]', list: true}
      - *tag2
  - name: unlock
    summary: Remove locks other processes created
    effect: destructive
    flags: [{name: --remove-all, help: 'remove all locks, even non-stale ones', type: boolean}]
  - name: version
    summary: Print version information
    effect: read
    json: {args: [--json], shape: '{version: String, go_version: String, go_os: String, go_arch: String}'}

  # These print or set keys, need another repository, mount, or concern restic itself.
  - {name: cache, effect: destructive, hidden: true}
  - {name: cat, effect: read, hidden: true}
  - {name: copy, effect: write, hidden: true}
  - {name: key add, effect: write, hidden: true}
  - {name: key passwd, effect: destructive, hidden: true}
  - {name: mount, effect: write, hidden: true}
  - {name: features, effect: read, hidden: true}
  - {name: options, effect: read, hidden: true}
  - {name: generate, effect: write, hidden: true}
  - {name: self-update, effect: destructive, hidden: true}
