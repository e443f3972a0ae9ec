# rclone 1.73.3, from "skein import rclone" and a model-made review. The help texts
# are rclone's: https://rclone.org, MIT licence.
#
# The agent reaches every remote in your config. A remote that stands for local files
# (local, alias, crypt) is held back only by Landlock, and can reach the config itself:
# point RCLONE_CONFIG at a config without one.
version: 1
program: rclone
description: Lists, copies and syncs files on cloud storage.
syntax: {double-dash: true, plain-at: true}
capabilities: {opt-in: [copyurl, link]} # They fetch any URL, and publish files.
env:
  allow: [RCLONE_*]
grant:
  read: ['${RCLONE_CONFIG}', ~/.rclone.conf]
  write: ['${XDG_CONFIG_HOME}/rclone', ~/.config/rclone] # It saves refreshed tokens there.
spellings:
  - {pattern: '(?s)^:local:(?P<path>.*)$'}
  - {pattern: '^:', refuse: 'it makes a backend on the fly; name a remote from listremotes'}
  - {pattern: '(?s)^[^:/]*,.*:', refuse: 'it sets options of a remote; give REMOTE:PATH, or put ./ before a local name'}
  - {pattern: '(?s):(.*[/\\])?\.\.([/\\]|$)', refuse: 'it has .. in the path of a remote'}
  - {pattern: '^[\pL\pN_.+@][\pL\pN_.+@ -]+:'}

# None of these is allowed, so the agent sets one only where a command lists it.
flags:
  - {name: --checkfile, hidden: true}
  - {name: --csv, hidden: true}
  - {name: --timeformat, hidden: true}
  - {name: --dest-after, hidden: true}
  - {name: --differ, hidden: true}
  - {name: --error, hidden: true}
  - {name: --match, hidden: true}
  - {name: --missing-on-dst, hidden: true}
  - {name: --missing-on-src, hidden: true}
  - {name: --output-file, hidden: true}
  - {name: --dry-run}
  - {name: --interactive}
  - {name: --verbose}
  - {name: --check-first}
  - {name: --checksum}
  - {name: --compare-dest}
  - {name: --copy-dest}
  - {name: --cutoff-mode}
  - {name: --ignore-case-sync}
  - {name: --ignore-checksum}
  - {name: --ignore-existing}
  - {name: --ignore-size}
  - {name: --ignore-times}
  - {name: --immutable}
  - {name: --inplace}
  - {name: --links}
  - {name: --max-backlog}
  - {name: --max-duration}
  - {name: --max-transfer}
  - {name: --metadata}
  - {name: --modify-window}
  - {name: --multi-thread-chunk-size}
  - {name: --multi-thread-cutoff}
  - {name: --multi-thread-streams}
  - {name: --multi-thread-write-buffer-size}
  - {name: --name-transform}
  - {name: --no-check-dest}
  - {name: --no-traverse}
  - {name: --no-update-dir-modtime}
  - {name: --no-update-modtime}
  - {name: --order-by}
  - {name: --partial-suffix}
  - {name: --refresh-times}
  - {name: --server-side-across-configs}
  - {name: --size-only}
  - {name: --streaming-upload-cutoff}
  - {name: --update}
  - {name: --backup-dir}
  - {name: --delete-after}
  - {name: --delete-before}
  - {name: --delete-during}
  - {name: --fix-case}
  - {name: --ignore-errors}
  - {name: --list-cutoff}
  - {name: --max-delete}
  - {name: --max-delete-size}
  - {name: --suffix}
  - {name: --suffix-keep-extension}
  - {name: --track-renames}
  - {name: --track-renames-strategy}
  - {name: --delete-excluded}
  - {name: --exclude}
  - {name: --exclude-from}
  - {name: --exclude-if-present}
  - {name: --files-from}
  - {name: --files-from-raw}
  - {name: --filter}
  - {name: --filter-from}
  - {name: --hash-filter}
  - {name: --ignore-case}
  - {name: --include}
  - {name: --include-from}
  - {name: --max-age}
  - {name: --max-depth}
  - {name: --max-size}
  - {name: --metadata-exclude}
  - {name: --metadata-exclude-from}
  - {name: --metadata-filter}
  - {name: --metadata-filter-from}
  - {name: --metadata-include}
  - {name: --metadata-include-from}
  - {name: --min-age}
  - {name: --min-size}
  - {name: --default-time}
  - {name: --fast-list}
  - {name: --rc}
  - {name: --rc-addr}
  - {name: --rc-allow-origin}
  - {name: --rc-baseurl}
  - {name: --rc-cert}
  - {name: --rc-client-ca}
  - {name: --rc-enable-metrics}
  - {name: --rc-files}
  - {name: --rc-htpasswd}
  - {name: --rc-job-expire-duration}
  - {name: --rc-job-expire-interval}
  - {name: --rc-key}
  - {name: --rc-max-header-bytes}
  - {name: --rc-min-tls-version}
  - {name: --rc-no-auth}
  - {name: --rc-pass}
  - {name: --rc-realm}
  - {name: --rc-salt}
  - {name: --rc-serve}
  - {name: --rc-serve-no-modtime}
  - {name: --rc-server-read-timeout}
  - {name: --rc-server-write-timeout}
  - {name: --rc-template}
  - {name: --rc-user}
  - {name: --rc-user-from-header}
  - {name: --rc-web-fetch-url}
  - {name: --rc-web-gui}
  - {name: --rc-web-gui-force-update}
  - {name: --rc-web-gui-no-open-browser}
  - {name: --rc-web-gui-update}

groups:
  - {name: archive, summary: Perform an action on an archive}

commands:
  - name: about
    summary: Get quota information from the remote
    effect: read
    json: {args: [--json], shape: '{total: Int, used: Int, trashed: Int, other: Int, free: Int, objects: Int}'}
    positionals: [&path {name: path, help: 'REMOTE:PATH, or a local path', required: true, path: value}]
    flags: [{name: --full, help: Full numbers instead of human-readable, type: boolean}]
  - name: archive create
    summary: Archive source file(s) to destination
    effect: destructive
    positionals:
      - &source {name: source, help: 'REMOTE:PATH, or a local path', required: true, path: value}
      - &dest {name: dest, help: 'REMOTE:PATH, or a local path', required: true, path: value}
    flags:
      - {name: --format, help: Create the archive with format or guess from extension}
      - {name: --full-path, help: Set prefix for files in archive to source path, type: boolean}
      - {name: --prefix, help: Set prefix for files in archive to entered value or source path, path: no}
  - name: archive extract
    summary: Extract archives from source to destination
    effect: destructive
    positionals: [*source, *dest]
  - name: archive list
    summary: List archive contents from source
    effect: read
    positionals: [*source]
    flags:
      - &dirs-only {name: --dirs-only, help: Only list directories, type: boolean}
      - &files-only {name: --files-only, help: Only list files, type: boolean}
      - {name: --long, help: List extra attributtes, type: boolean}
      - {name: --plain, help: Only list file names, type: boolean}
  - name: cat
    summary: Concatenates any files and sends them to stdout
    effect: read
    positionals: [*path]
    flags:
      - {name: --count, help: Only print N characters, type: integer, default: '-1'}
      - {name: --discard, hidden: true}
      - {name: --head, help: Only print the first N characters, type: integer}
      - {name: --offset, help: Start printing at offset N (or from end if -ve), type: integer}
      - {name: --separator, help: Separator to use between objects when printing multiple files}
      - {name: --tail, help: Only print the last N characters, type: integer}
  - name: check
    summary: Checks the files in the source and destination match
    effect: read
    positionals: [*source, *dest]
    flags:
      - &combined {name: --combined, path: no, pin: ['-']}
      - {name: --download, help: Check by downloading rather than with hash, type: boolean}
      - &one-way {name: --one-way, help: 'Check one way only, source files must exist on remote', type: boolean}
      - &include {name: --include, help: Include files matching pattern, list: true}
      - &exclude {name: --exclude, help: Exclude files matching pattern, list: true}
      - &max-depth {name: --max-depth, help: If set limits the recursion depth to this, type: integer, default: '-1'}
      - &min-age {name: --min-age, help: Only transfer files older than this in s or suffix ms|s|m|h|d|w|M|y, default: 'off'}
      - &max-age {name: --max-age, help: Only transfer files younger than this in s or suffix ms|s|m|h|d|w|M|y, default: 'off'}
      - &min-size {name: --min-size, help: Only transfer files bigger than this in KiB or suffix B|K|M|G|T|P, default: 'off'}
      - &max-size {name: --max-size, help: Only transfer files smaller than this in KiB or suffix B|K|M|G|T|P, default: 'off'}
  - name: checksum
    summary: Checks the files in the destination against a SUM file
    effect: read
    positionals:
      - {name: hash, required: true}
      - {name: sumfile, help: 'REMOTE:PATH, or a local path', required: true, path: value}
      - *dest
    flags: [*combined, {name: --download, help: Check by hashing the contents, type: boolean}, *one-way]
  - name: cleanup
    summary: Clean up the remote if possible
    effect: destructive
    positionals: [*path]
  - name: copy
    summary: 'Copy files from source to dest, skipping identical files'
    effect: destructive
    positionals: [*source, *dest]
    flags:
      - {name: --absolute, hidden: true}
      - {name: --combined, hidden: true}
      - {name: --create-empty-src-dirs, help: Create empty source dirs on destination after copy, type: boolean}
      - {name: --dir-slash, hidden: true}
      - {name: --dirs-only, hidden: true}
      - {name: --files-only, hidden: true}
      - {name: --format, hidden: true}
      - {name: --hash, hidden: true}
      - {name: --separator, hidden: true}
      - &checksum {name: --checksum, help: 'Check for changes with size & checksum (if available, or fallback to size only)', type: boolean}
      - &update {name: --update, help: Skip files that are newer on the destination, type: boolean}
      - &ignore-existing {name: --ignore-existing, help: Skip all files that exist on destination, type: boolean}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
      - &dry-run {name: --dry-run, help: Do a trial run with no permanent changes, type: boolean}
  - name: copyto
    summary: 'Copy files from source to dest, skipping identical files'
    effect: destructive
    positionals: [*source, *dest]
    flags:
      - {name: --absolute, hidden: true}
      - {name: --combined, hidden: true}
      - {name: --dir-slash, hidden: true}
      - {name: --dirs-only, hidden: true}
      - {name: --files-only, hidden: true}
      - {name: --format, hidden: true}
      - {name: --hash, hidden: true}
      - {name: --separator, hidden: true}
      - *checksum
      - *update
      - *ignore-existing
      - *dry-run
  - name: copyurl
    summary: 'Copy the contents of the URL supplied content to dest:path'
    effect: destructive
    positionals: [{name: url, required: true, path: no, allow: true}, *dest]
    flags:
      - {name: --auto-filename, help: Get the file name from the URL and use it for destination file path, type: boolean}
      - {name: --header-filename, help: Get the file name from the Content-Disposition header, type: boolean}
      - {name: --no-clobber, help: Prevent overwriting file with same name, type: boolean}
      - {name: --print-filename, help: Print the resulting name from --auto-filename, type: boolean}
      - {name: --stdout, hidden: true}
      - {name: --urls, hidden: true}
  - name: cryptcheck
    summary: Cryptcheck checks the integrity of an encrypted remote
    effect: read
    positionals: [*path, {name: crypted, help: 'REMOTE:PATH, or a local path', required: true, path: value}]
    flags: [*combined, *one-way]
  - name: dedupe
    summary: Interactively find duplicate filenames and delete/rename them
    effect: destructive
    positionals: [{name: mode, required: true, choices: [skip, first, newest, oldest, largest, smallest, rename, list]}, *path]
    flags:
      - {name: --by-hash, help: Find identical hashes rather than names, type: boolean}
      - {name: --dedupe-mode, hidden: true}
      - *dry-run
  - name: delete
    summary: Remove the files in path
    effect: destructive
    positionals: [*path]
    flags:
      - {name: --rmdirs, help: rmdirs removes empty directories but leaves root intact, type: boolean}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
      - *dry-run
  - name: deletefile
    summary: Remove a single file from remote
    effect: destructive
    positionals: [*path]
    flags: [*dry-run]
  - name: hashsum
    summary: Produces a hashsum file for all the objects in the path
    effect: read
    positionals: [{name: hash, required: true}, *path]
    flags:
      - &base64 {name: --base64, help: Output base64 encoded hashsum, type: boolean}
      - &download {name: --download, help: 'Download the file and hash it locally; if this flag is not specified, the hash is requested from the remote', type: boolean}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
  - name: link
    summary: Generate public link to file/folder
    effect: write
    positionals: [*path]
    flags:
      - {name: --expire, help: The amount of time that the link will be valid, default: 'off'}
      - {name: --unlink, help: Remove existing public link to file/folder, type: boolean}
  - name: listremotes
    summary: List all the remotes in the config file and defined in environment variables
    effect: read
    json: {args: [--json], shape: '[{name: String, type: String, source: String, description: String}]'}
    positionals: [{name: filter}]
    flags:
      - {name: --description, help: Filter remotes by description}
      - {name: --long, help: Show type and description in addition to name, type: boolean}
      - {name: --name, help: Filter remotes by name}
      - {name: --order-by, help: 'Instructions on how to order the result, e.g. ''type,name=descending'''}
      - {name: --source, help: 'Filter remotes by source, e.g. ''file'' or ''environment''', path: no}
      - {name: --type, help: Filter remotes by type}
  - name: ls
    summary: List the objects in the path with size and path
    effect: read
    positionals: [*path]
    flags: [*include, *exclude, *max-depth, *min-age, *max-age, *min-size, *max-size]
  - name: lsd
    summary: List all directories/containers/buckets in the path
    effect: read
    positionals: [*path]
    flags: [&recursive {name: --recursive, help: Recurse into the listing, type: boolean}]
  - name: lsf
    summary: 'List directories and objects in remote:path formatted for parsing'
    effect: read
    positionals: [*path]
    flags:
      - {name: --absolute, help: Put a leading / in front of path names, type: boolean}
      - {name: --dir-slash, help: Append a slash to directory names, type: boolean, default: 'true'}
      - *dirs-only
      - *files-only
      - {name: --format, help: Output format - see help for details, default: p}
      - {name: --hash, help: Use this hash when h is used in the format MD5|SHA-1|DropboxHash, default: md5}
      - *recursive
      - {name: --separator, help: Separator for the items in the format, default: ';'}
      - {name: --time-format, help: 'Specify a custom time format - see docs for details (default: 2006-01-02 15:04:05)'}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
  - name: lsjson
    summary: List directories and objects in the path in JSON format
    effect: read
    json: {shape: '[{Path: String, Name: String, Size: Int, MimeType: String, ModTime: DateTime, IsDir: Boolean, ID: String, Tier: String, Hashes: JSON, Metadata: JSON}]'}
    positionals: [*path]
    flags:
      - {name: --dirs-only, help: Show only directories in the listing, type: boolean}
      - {name: --encrypted, hidden: true}
      - {name: --files-only, help: Show only files in the listing, type: boolean}
      - {name: --hash, help: Include hashes in the output (may take longer), type: boolean}
      - {name: --hash-type, help: Show only this hash type, list: true}
      - {name: --metadata, help: Add metadata to the listing, type: boolean}
      - {name: --no-mimetype, help: 'Don''t read the mime type (can speed things up)', type: boolean}
      - {name: --no-modtime, help: 'Don''t read the modification time (can speed things up)', type: boolean}
      - {name: --original, help: Show the ID of the underlying Object, type: boolean}
      - *recursive
      - {name: --stat, hidden: true}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
  - name: lsl
    summary: 'List the objects in path with modification time, size and path'
    effect: read
    positionals: [*path]
    flags: [*include, *exclude, *max-depth, *min-age, *max-age, *min-size, *max-size]
  - name: md5sum
    summary: Produces an md5sum file for all the objects in the path
    effect: read
    positionals: [*path]
    flags: [*base64, *download, *include, *exclude, *max-depth, *min-age, *max-age, *min-size, *max-size]
  - name: mkdir
    summary: 'Make the path if it doesn''t already exist'
    effect: write
    positionals: [*path]
  - name: move
    summary: Move files from source to dest
    effect: destructive
    positionals: [*source, *dest]
    flags:
      - {name: --absolute, hidden: true}
      - {name: --combined, hidden: true}
      - {name: --create-empty-src-dirs, help: Create empty source dirs on destination after move, type: boolean}
      - {name: --delete-empty-src-dirs, help: Delete empty source dirs after move, type: boolean}
      - {name: --dir-slash, hidden: true}
      - {name: --dirs-only, hidden: true}
      - {name: --files-only, hidden: true}
      - {name: --format, hidden: true}
      - {name: --hash, hidden: true}
      - {name: --separator, hidden: true}
      - *checksum
      - *update
      - *ignore-existing
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
      - *dry-run
  - name: moveto
    summary: Move file or directory from source to dest
    effect: destructive
    positionals: [*source, *dest]
    flags:
      - {name: --absolute, hidden: true}
      - {name: --combined, hidden: true}
      - {name: --dir-slash, hidden: true}
      - {name: --dirs-only, hidden: true}
      - {name: --files-only, hidden: true}
      - {name: --format, hidden: true}
      - {name: --hash, hidden: true}
      - {name: --separator, hidden: true}
      - *checksum
      - *update
      - *ignore-existing
      - *dry-run
  - name: purge
    summary: Remove the path and all of its contents
    effect: destructive
    positionals: [*path]
    flags: [*dry-run]
  - name: rcat
    summary: Copies standard input to file on remote
    effect: destructive
    stdin: The content of the file
    positionals: [*path]
    flags: [{name: --size, help: File size hint to preallocate, type: integer, default: '-1'}]
  - name: rmdir
    summary: Remove the empty directory at path
    effect: destructive
    positionals: [*path]
  - name: rmdirs
    summary: Remove empty directories under the path
    effect: destructive
    positionals: [*path]
    flags: [{name: --leave-root, help: Do not remove root directory if empty, type: boolean}, *dry-run]
  - name: settier
    summary: Changes storage class/tier of objects in remote
    effect: write
    positionals: [{name: tier, required: true}, *path]
  - name: sha1sum
    summary: Produces an sha1sum file for all the objects in the path
    effect: read
    positionals: [*path]
    flags: [*base64, *download, *include, *exclude, *max-depth, *min-age, *max-age, *min-size, *max-size]
  - name: size
    summary: 'Prints the total size and number of objects in remote:path'
    effect: read
    json: {args: [--json], shape: '{count: Int, bytes: Int, sizeless: Int}'}
    positionals: [*path]
    flags: [*include, *exclude, *max-depth, *min-age, *max-age, *min-size, *max-size]
  - name: sync
    summary: 'Make source and dest identical, modifying destination only'
    effect: destructive
    positionals: [*source, *dest]
    flags:
      - {name: --absolute, hidden: true}
      - {name: --combined, hidden: true}
      - {name: --create-empty-src-dirs, help: Create empty source dirs on destination after sync, type: boolean}
      - {name: --dir-slash, hidden: true}
      - {name: --dirs-only, hidden: true}
      - {name: --files-only, hidden: true}
      - {name: --format, hidden: true}
      - {name: --hash, hidden: true}
      - {name: --separator, hidden: true}
      - *checksum
      - *update
      - *ignore-existing
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
      - *dry-run
  - name: touch
    summary: Create new file or change file modification time
    effect: write
    positionals: [*path]
    flags:
      - {name: --localtime, help: 'Use localtime for timestamp, not UTC', type: boolean}
      - {name: --no-create, help: Do not create the file if it does not exist (implied with --recursive), type: boolean}
      - {name: --recursive, help: Recursively touch all files, type: boolean}
      - {name: --timestamp, help: Use specified time instead of the current time of day}
  - name: tree
    summary: List the contents of the remote in a tree like fashion
    effect: read
    positionals: [*path]
    flags:
      - {name: --all, help: All files are listed (list . files too), type: boolean}
      - {name: --dirs-only, help: List directories only, type: boolean}
      - {name: --dirsfirst, help: List directories before files (-U disables), type: boolean}
      - {name: --full-path, help: Print the full path prefix for each file, type: boolean}
      - {name: --level, help: Descend only level directories deep, type: integer}
      - {name: --modtime, help: Print the date of last modification, type: boolean}
      - {name: --noindent, help: 'Don''t print indentation lines', type: boolean}
      - {name: --noreport, help: Turn off file/directory count at end of tree listing, type: boolean}
      - {name: --output, hidden: true}
      - {name: --protections, help: Print the protections for each file, type: boolean}
      - {name: --quote, help: Quote filenames with double quotes, type: boolean}
      - {name: --size, help: Print the size in bytes of each file, type: boolean}
      - {name: --sort, help: 'Select sort: name,version,size,mtime,ctime'}
      - {name: --sort-ctime, help: Sort files by last status change time, type: boolean}
      - {name: --sort-modtime, help: Sort files by last modification time, type: boolean}
      - {name: --sort-reverse, help: Reverse the order of the sort, type: boolean}
      - {name: --unsorted, help: Leave files unsorted, type: boolean}
      - *include
      - *exclude
      - *max-depth
      - *min-age
      - *max-age
      - *min-size
      - *max-size
  - name: version
    summary: Show the version number
    effect: read
    flags: [{name: --check, hidden: true}, {name: --deps, help: Show the Go dependencies, type: boolean}]

  # These show or change the config, serve, mount, run commands, or keep state outside the output directory.
  - {name: authorize, effect: write, hidden: true}
  - {name: backend, effect: destructive, hidden: true}
  - {name: bisync, effect: destructive, hidden: true}
  - {name: config create, effect: write, hidden: true}
  - {name: config delete, effect: destructive, hidden: true}
  - {name: config disconnect, effect: write, hidden: true}
  - {name: config dump, effect: read, hidden: true}
  - {name: config edit, effect: write, hidden: true}
  - {name: config encryption check, effect: read, hidden: true}
  - {name: config encryption remove, effect: destructive, hidden: true}
  - {name: config encryption set, effect: write, hidden: true}
  - {name: config file, effect: read, hidden: true}
  - {name: config password, effect: write, hidden: true}
  - {name: config paths, effect: read, hidden: true}
  - {name: config providers, effect: read, hidden: true}
  - {name: config reconnect, effect: write, hidden: true}
  - {name: config redacted, effect: read, hidden: true}
  - {name: config show, effect: read, hidden: true}
  - {name: config string, effect: read, hidden: true}
  - {name: config touch, effect: write, hidden: true}
  - {name: config update, effect: write, hidden: true}
  - {name: config userinfo, effect: read, hidden: true}
  - {name: convmv, effect: destructive, hidden: true}
  - {name: cryptdecode, effect: read, hidden: true}
  - {name: gendocs, effect: write, hidden: true}
  - {name: gitannex, effect: write, hidden: true}
  - {name: mount, effect: write, hidden: true}
  - {name: ncdu, effect: destructive, hidden: true}
  - {name: nfsmount, effect: write, hidden: true}
  - {name: obscure, effect: read, hidden: true}
  - {name: rc, effect: destructive, hidden: true}
  - {name: rcd, effect: write, hidden: true}
  - {name: selfupdate, effect: destructive, hidden: true}
  - {name: serve dlna, effect: write, hidden: true}
  - {name: serve docker, effect: write, hidden: true}
  - {name: serve ftp, effect: write, hidden: true}
  - {name: serve http, effect: write, hidden: true}
  - {name: serve nfs, effect: write, hidden: true}
  - {name: serve restic, effect: write, hidden: true}
  - {name: serve s3, effect: write, hidden: true}
  - {name: serve sftp, effect: write, hidden: true}
  - {name: serve webdav, effect: write, hidden: true}
  - {name: test changenotify, effect: write, hidden: true}
  - {name: test histogram, effect: write, hidden: true}
  - {name: test info, effect: write, hidden: true}
  - {name: test makefile, effect: write, hidden: true}
  - {name: test makefiles, effect: write, hidden: true}
  - {name: test memory, effect: write, hidden: true}
  - {name: test speed, effect: write, hidden: true}
