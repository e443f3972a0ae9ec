# GitHub CLI 2.102.0, from "skein import gh" and a model-made review. The help texts
# are its own: https://cli.github.com, MIT licence.
#
# It acts as whoever GH_TOKEN or "gh auth login" names. It runs outside any clone, so
# give each call a repo, or set GH_REPO. Only GH_HOST chooses the host: no argument
# takes HOST/OWNER/REPO, or a URL in place of a number. For a GitHub Enterprise
# Server, log in with gh, or add GH_ENTERPRISE_TOKEN to env.allow.
version: 1
program: gh
description: Works with GitHub.
syntax: {double-dash: true, plain-at: true}
capabilities:
  default: [issue, pr, repo, release, run, workflow, search, label, status]
  opt-in: [api, repo-admin, secret, ssh-key, gpg-key]
env:
  allow: [GH_TOKEN, GITHUB_TOKEN, GH_HOST, GH_REPO, GH_CONFIG_DIR, DBUS_SESSION_BUS_ADDRESS]
  set:
    GH_PROMPT_DISABLED: '1'
    GH_NO_UPDATE_NOTIFIER: '1'
    GH_NO_EXTENSION_UPDATE_NOTIFIER: '1'
    GH_TELEMETRY: '0'
    GIT_DIR: /dev/null # A .git/config among the agent's files could name commands.
grant:
  read: ['${GH_CONFIG_DIR}', '${XDG_CONFIG_HOME}/gh', ~/.config/gh, /etc/gitconfig, ~/.gitconfig]
  write: ['${XDG_CACHE_HOME}/gh', ~/.cache/gh]
spellings:
  - {pattern: '[*?\[\\]', refuse: 'gh would take it for a pattern; name each file, with / between folders'}

# Hidden under every command.
flags:
  - {name: --jq, hidden: true}
  - {name: --template, hidden: true}
  - {name: --web, hidden: true}
  - {name: --editor, hidden: true}
  - {name: --allow-escape-sequences, hidden: true}

groups:
  - {name: discussion, summary: Work with GitHub Discussions (preview)}
  - {name: gist, summary: Manage gists}
  - {name: issue, summary: Manage issues}
  - {name: org, summary: Manage organizations}
  - {name: pr, summary: Manage pull requests}
  - {name: project, summary: Work with GitHub Projects}
  - {name: release, summary: Manage releases}
  - {name: repo, summary: Manage repositories}
  - {name: repo autolink, summary: Manage autolink references}
  - {name: repo deploy-key, summary: Manage deploy keys in a repository}
  - {name: repo gitignore, summary: List and view available repository gitignore templates}
  - {name: repo license, summary: Explore repository licenses}
  - {name: cache, summary: Manage GitHub Actions caches}
  - {name: run, summary: View details about workflow runs}
  - {name: workflow, summary: View details about GitHub Actions workflows}
  - {name: gpg-key, summary: Manage GPG keys}
  - {name: label, summary: Manage labels}
  - {name: ruleset, summary: View info about repo rulesets}
  - {name: search, summary: 'Search for repositories, issues, and pull requests'}
  - {name: secret, summary: Manage GitHub secrets}
  - {name: ssh-key, summary: Manage SSH keys}
  - {name: variable, summary: Manage GitHub Actions variables}

commands:
  - name: discussion create
    summary: Create a new discussion (preview)
    effect: write
    flags:
      - {name: --body, help: Body for the discussion}
      - &body-file {name: --body-file, help: Read body text from file, path: value}
      - {name: --category, help: Category name or slug for the discussion}
      - {name: --label, help: Labels to apply to the discussion, list: true, split: true}
      - &repo {name: --repo, help: OWNER/REPO, pattern: '[\w.-]+/[\w.-]+'}
      - {name: --title, help: Title for the discussion}
  - name: discussion list
    summary: List discussions in a repository (preview)
    effect: read
    json: {fields-flag: --json, shape: '[{answerChosenAt: DateTime, answerChosenBy: JSON, answered: Boolean, author: {login: String, name: String}, body: String, category: JSON, closed: Boolean, closedAt: DateTime, createdAt: DateTime, id: ID, labels: JSON, locked: JSON, number: Int, stateReason: String, title: String, updatedAt: DateTime, url: String}]'}
    flags:
      - {name: --after, help: Cursor for the next page of results}
      - {name: --answered, help: Filter by answered state, type: boolean}
      - &author {name: --author, help: Filter by author}
      - {name: --category, help: Filter by category name or slug}
      - &label {name: --label, help: Filter by label, list: true, split: true}
      - {name: --limit, help: Maximum number of discussions to fetch, type: integer, default: '30'}
      - {name: --order, help: Order of results, default: desc, choices: [asc, desc]}
      - *repo
      - {name: --search, help: Search discussions with query}
      - {name: --sort, help: Sort by field, default: updated, choices: [created, updated]}
      - &state {name: --state, help: Filter by state, default: open, choices: [open, closed, all]}
  - name: discussion comment
    summary: 'Add, edit, or delete a comment or a reply on a discussion (preview)'
    effect: write
    positionals: [&number {name: number, help: A number or the ID of a comment, required: true, pattern: '#?[\w=-]+'}]
    flags:
      - {name: --body, help: Comment body text}
      - *body-file
      - {name: --delete, hidden: true}
      - {name: --edit, help: Edit the specified comment, type: boolean}
      - *repo
      - {name: --yes, hidden: true}
  - name: discussion edit
    summary: Edit a discussion (preview)
    effect: write
    positionals: [{name: number, required: true, pattern: '#?\d+'}]
    flags:
      - &add-label {name: --add-label, help: Add labels by name, list: true, split: true}
      - {name: --body, help: New body for the discussion}
      - *body-file
      - {name: --category, help: New category name or slug for the discussion}
      - &remove-label {name: --remove-label, help: Remove labels by name, list: true, split: true}
      - *repo
      - {name: --title, help: New title for the discussion}
  - name: discussion view
    summary: View a discussion (preview)
    effect: read
    json: {fields-flag: --json, shape: '{answerChosenAt: DateTime, answerChosenBy: JSON, answered: Boolean, author: {login: String, name: String}, body: String, category: JSON, closed: Boolean, closedAt: DateTime, comments: JSON, createdAt: DateTime, id: ID, labels: JSON, locked: JSON, number: Int, reactionGroups: JSON, state: String, stateReason: String, title: String, updatedAt: DateTime, url: String}'}
    positionals: [*number]
    flags:
      - {name: --after, help: Cursor for the next page}
      - {name: --comments, hidden: true}
      - {name: --limit, help: Maximum number of comments or replies to fetch, type: integer, default: '30'}
      - {name: --order, help: Order of comments or replies, default: newest, choices: [oldest, newest]}
      - *repo
  - name: gist create
    summary: Create a new gist
    effect: write
    stdin: 'The content, if no files are given'
    positionals: [{name: files, list: true, path: value}]
    flags:
      - {name: --desc, help: A description for this gist}
      - {name: --filename, help: Provide a filename to be used when reading from standard input, path: no}
      - {name: --public, help: List the gist publicly, type: boolean}
  - name: gist delete
    summary: Delete a gist
    effect: destructive
    positionals: [&id {name: id, required: true, pattern: '\w+'}]
    flags: [&yes {name: --yes, type: boolean, pin: ['true']}]
  - name: gist list
    summary: List your gists
    effect: read
    flags:
      - {name: --filter, help: Filter gists using a regular expression}
      - {name: --include-content, help: 'Include gists'' file content when filtering', type: boolean}
      - {name: --limit, help: Maximum number of gists to fetch, type: integer, default: '10'}
      - {name: --public, help: Show only public gists, type: boolean}
      - {name: --secret, help: Show only secret gists, type: boolean}
  - name: gist rename
    summary: Rename a file in a gist
    effect: write
    positionals: [*id, {name: old-filename, required: true, path: no}, {name: new-filename, required: true, path: no}]
  - name: gist view
    summary: View a gist
    effect: read
    positionals: [{name: id, pattern: '\w+'}]
    flags:
      - {name: --filename, help: Display a single file from the gist, path: no}
      - {name: --files, help: List file names from the gist, type: boolean}
      - {name: --raw, help: Print raw instead of rendered gist contents, type: boolean}
  - name: issue create
    summary: Create a new issue
    effect: write
    flags:
      - &assignee {name: --assignee, help: 'Assign people by their login. Use "@me" to self-assign', list: true, split: true}
      - {name: --attach, hidden: true}
      - {name: --blocked-by, help: Mark the new issue as blocked by these issue numbers, list: true, split: true, pattern: '#?\d+'}
      - {name: --blocking, help: Mark the new issue as blocking these issue numbers, list: true, split: true, pattern: '#?\d+'}
      - {name: --body, help: Supply a body}
      - *body-file
      - &label2 {name: --label, help: Add labels by name, list: true, split: true}
      - {name: --milestone, help: Add the issue to a milestone by name}
      - {name: --parent, help: Add the new issue as a sub-issue of the specified parent number, pattern: '#?\d+'}
      - {name: --project, help: Add the issue to projects by title, list: true, split: true}
      - {name: --recover, hidden: true}
      - {name: --title, help: Supply a title}
      - &type {name: --type, help: Set the issue type by name}
      - *repo
  - name: issue list
    summary: List issues in a repository
    effect: read
    json: {fields-flag: --json, shape: '[{assignees: [{login: String, name: String}], author: {login: String, name: String}, blockedBy: JSON, blocking: JSON, body: String, closed: Boolean, closedAt: DateTime, closedByPullRequestsReferences: JSON, comments: [{author: {login: String}, body: String, createdAt: DateTime, url: String}], createdAt: DateTime, id: ID, isPinned: Boolean, issueType: JSON, labels: [{name: String, color: String, description: String}], milestone: {number: Int, title: String}, number: Int, parent: JSON, projectCards: JSON, projectItems: JSON, reactionGroups: JSON, state: String, stateReason: String, subIssues: JSON, subIssuesSummary: JSON, title: String, updatedAt: DateTime, url: String}]'}
    flags:
      - &app {name: --app, help: Filter by GitHub App author}
      - &assignee2 {name: --assignee, help: Filter by assignee}
      - *author
      - *label
      - {name: --limit, help: Maximum number of issues to fetch, type: integer, default: '30'}
      - {name: --mention, help: Filter by mention}
      - {name: --milestone, help: Filter by milestone number or title}
      - {name: --search, help: Search issues with query}
      - *state
      - {name: --type, help: Filter by issue type name}
      - *repo
  - name: issue status
    summary: Show status of relevant issues
    effect: read
    flags: [*repo]
  - name: issue close
    summary: Close issue
    effect: write
    positionals: [&number2 {name: number, required: true, pattern: '#?\d+'}]
    flags:
      - &comment {name: --comment, help: Leave a closing comment}
      - {name: --duplicate-of, help: Mark as duplicate of another issue by number, pattern: '#?\d+'}
      - {name: --reason, help: 'Reason for closing: {completed|not planned|duplicate}'}
      - *repo
  - name: issue comment
    summary: Add a comment to an issue
    effect: write
    positionals: [*number2]
    flags:
      - {name: --attach, hidden: true}
      - &body {name: --body, help: The comment body text}
      - *body-file
      - &create-if-none {name: --create-if-none, help: Create a new comment if no comments are found. Can be used only with --edit-last, type: boolean}
      - {name: --delete-last, hidden: true}
      - &edit-last {name: --edit-last, help: Edit the last comment of the current user, type: boolean}
      - {name: --yes, hidden: true}
      - *repo
  - name: issue delete
    summary: Delete issue
    effect: destructive
    positionals: [*number2]
    flags: [*yes, *repo]
  - name: issue develop
    summary: Manage linked branches for an issue
    effect: write
    positionals: [*number2]
    flags:
      - {name: --base, help: Name of the remote branch you want to make your new branch from}
      - {name: --branch-repo, help: 'The repository to create the branch in, as OWNER/REPO', pattern: '[\w.-]+/[\w.-]+'}
      - {name: --checkout, hidden: true}
      - {name: --list, help: List linked branches for the issue, type: boolean}
      - {name: --name, help: Name of the branch to create}
      - {name: --worktree, hidden: true}
      - *repo
  - name: issue edit
    summary: Edit issues
    effect: write
    positionals: [{name: numbers, list: true, required: true, pattern: '#?\d+'}]
    flags:
      - &add-assignee {name: --add-assignee, help: Add assigned users by their login, list: true, split: true}
      - {name: --add-blocked-by, help: 'Add ''blocked by'' relationships by issue number', list: true, split: true, pattern: '#?\d+'}
      - {name: --add-blocking, help: 'Add ''blocking'' relationships by issue number', list: true, split: true, pattern: '#?\d+'}
      - *add-label
      - {name: --add-project, help: Add the issue to projects by title, list: true, split: true}
      - {name: --add-sub-issue, help: Add sub-issues by number, list: true, split: true, pattern: '#?\d+'}
      - {name: --attach, hidden: true}
      - &body2 {name: --body, help: Set the new body}
      - *body-file
      - {name: --milestone, help: Edit the milestone the issue belongs to by name}
      - {name: --parent, help: Set the parent issue by number, pattern: '#?\d+'}
      - &remove-assignee {name: --remove-assignee, help: Remove assigned users by their login, list: true, split: true}
      - {name: --remove-blocked-by, help: 'Remove ''blocked by'' relationships by issue number', list: true, split: true, pattern: '#?\d+'}
      - {name: --remove-blocking, help: 'Remove ''blocking'' relationships by issue number', list: true, split: true, pattern: '#?\d+'}
      - *remove-label
      - {name: --remove-milestone, help: Remove the milestone association from the issue, type: boolean}
      - {name: --remove-parent, help: Remove the parent issue, type: boolean}
      - {name: --remove-project, help: Remove the issue from projects by title, list: true, split: true}
      - {name: --remove-sub-issue, help: Remove sub-issues by number, list: true, split: true, pattern: '#?\d+'}
      - {name: --remove-type, help: Remove the issue type from the issue, type: boolean}
      - &title {name: --title, help: Set the new title}
      - *type
      - *repo
  - name: issue lock
    summary: Lock issue conversation
    effect: write
    positionals: [*number2]
    flags:
      - &reason {name: --reason, help: 'Optional reason for locking conversation (off_topic, resolved, spam, too_heated)'}
      - *repo
  - name: issue pin
    summary: Pin an issue
    effect: write
    positionals: [*number2]
    flags: [*repo]
  - name: issue reopen
    summary: Reopen issue
    effect: write
    positionals: [*number2]
    flags: [&comment2 {name: --comment, help: Add a reopening comment}, *repo]
  - name: issue transfer
    summary: Transfer issue to another repository
    effect: write
    positionals: [*number2, {name: destination-repo, required: true, pattern: '[\w.-]+/[\w.-]+'}]
    flags: [*repo]
  - name: issue unlock
    summary: Unlock issue conversation
    effect: write
    positionals: [*number2]
    flags: [*repo]
  - name: issue unpin
    summary: Unpin an issue
    effect: write
    positionals: [*number2]
    flags: [*repo]
  - name: issue view
    summary: View an issue
    effect: read
    json: {fields-flag: --json, shape: '{assignees: [{login: String, name: String}], author: {login: String, name: String}, blockedBy: JSON, blocking: JSON, body: String, closed: Boolean, closedAt: DateTime, closedByPullRequestsReferences: JSON, comments: [{author: {login: String}, body: String, createdAt: DateTime, url: String}], createdAt: DateTime, id: ID, isPinned: Boolean, issueType: JSON, labels: [{name: String, color: String, description: String}], milestone: {number: Int, title: String}, number: Int, parent: JSON, projectCards: JSON, projectItems: JSON, reactionGroups: JSON, state: String, stateReason: String, subIssues: JSON, subIssuesSummary: JSON, title: String, updatedAt: DateTime, url: String}'}
    positionals: [*number2]
    flags: [{name: --comments, hidden: true}, *repo]
  - name: org list
    summary: List organizations for the authenticated user
    effect: read
    flags: [{name: --limit, help: Maximum number of organizations to list, type: integer, default: '30'}]
  - name: pr create
    summary: Create a pull request
    effect: write
    flags:
      - *assignee
      - {name: --attach, hidden: true}
      - {name: --base, help: The branch into which you want your code merged}
      - {name: --body, help: Body for the pull request}
      - *body-file
      - {name: --draft, help: Mark pull request as a draft, type: boolean}
      - {name: --dry-run, hidden: true}
      - {name: --fill, hidden: true}
      - {name: --fill-first, hidden: true}
      - {name: --fill-verbose, hidden: true}
      - {name: --head, help: The branch that contains commits for your pull request, list: true, required: true}
      - *label2
      - {name: --milestone, help: Add the pull request to a milestone by name}
      - {name: --no-maintainer-edit, help: 'Disable maintainer''s ability to modify pull request', type: boolean}
      - {name: --project, help: Add the pull request to projects by title, list: true, split: true}
      - {name: --recover, hidden: true}
      - {name: --reviewer, help: Request reviews from people or teams by their handle, list: true, split: true}
      - {name: --title, help: Title for the pull request}
      - *repo
  - name: pr list
    summary: List pull requests in a repository
    effect: read
    json: {fields-flag: --json, shape: '[{additions: Int, assignees: [{login: String, name: String}], author: {login: String, name: String}, autoMergeRequest: JSON, baseRefName: String, baseRefOid: String, body: String, changedFiles: Int, closed: Boolean, closedAt: DateTime, closingIssuesReferences: JSON, comments: [{author: {login: String}, body: String, createdAt: DateTime, url: String}], commits: JSON, createdAt: DateTime, deletions: Int, files: JSON, fullDatabaseId: JSON, headRefName: String, headRefOid: String, headRepository: JSON, headRepositoryOwner: JSON, id: ID, isCrossRepository: Boolean, isDraft: Boolean, labels: [{name: String, color: String, description: String}], latestReviews: JSON, maintainerCanModify: Boolean, mergeCommit: JSON, mergeStateStatus: String, mergeable: String, mergedAt: DateTime, mergedBy: {login: String, name: String}, milestone: {number: Int, title: String}, number: Int, potentialMergeCommit: JSON, projectCards: JSON, projectItems: JSON, reactionGroups: JSON, reviewDecision: String, reviewRequests: JSON, reviews: JSON, state: String, statusCheckRollup: JSON, title: String, updatedAt: DateTime, url: String}]'}
    flags:
      - *app
      - *assignee2
      - *author
      - {name: --base, help: Filter by base branch}
      - {name: --draft, help: Filter by draft state, type: boolean}
      - {name: --head, help: 'Filter by head branch ("<owner>:<branch>" syntax not supported)'}
      - *label
      - &limit {name: --limit, help: Maximum number of items to fetch, type: integer, default: '30'}
      - {name: --search, help: Search pull requests with query}
      - {name: --state, help: Filter by state, default: open, choices: [open, closed, merged, all]}
      - *repo
  - name: pr status
    summary: Show status of relevant pull requests
    effect: read
    flags: [{name: --conflict-status, help: Display the merge conflict status of each pull request, type: boolean}, *repo]
  - name: pr checks
    summary: Show CI status for a single pull request
    effect: read
    json: {fields-flag: --json, shape: '[{bucket: String, completedAt: DateTime, description: String, event: String, link: String, name: String, startedAt: DateTime, state: String, workflow: String}]'}
    positionals: [&number3 {name: number, help: A number or a branch, pattern: '([\w-]+:)?[^:/][^:]*'}]
    flags:
      - {name: --fail-fast, hidden: true}
      - {name: --interval, hidden: true}
      - {name: --required, help: Only show checks that are required, type: boolean}
      - {name: --watch, hidden: true}
      - *repo
  - name: pr close
    summary: Close a pull request
    effect: write
    positionals: [&number4 {name: number, help: A number or a branch, required: true, pattern: '([\w-]+:)?[^:/][^:]*'}]
    flags: [*comment, {name: --delete-branch, hidden: true}, *repo]
  - name: pr comment
    summary: Add a comment to a pull request
    effect: write
    positionals: [*number3]
    flags:
      - {name: --attach, hidden: true}
      - *body
      - *body-file
      - *create-if-none
      - {name: --delete-last, hidden: true}
      - *edit-last
      - {name: --yes, hidden: true}
      - *repo
  - name: pr diff
    summary: View changes in a pull request
    effect: read
    positionals: [*number3]
    flags:
      - {name: --color, hidden: true}
      - {name: --exclude, help: Exclude files matching glob patterns from the diff}
      - {name: --name-only, help: Display only names of changed files, type: boolean}
      - {name: --patch, help: Display diff in patch format, type: boolean}
      - *repo
  - name: pr edit
    summary: Edit a pull request
    effect: write
    positionals: [*number3]
    flags:
      - *add-assignee
      - *add-label
      - {name: --add-project, help: Add the pull request to projects by title, list: true, split: true}
      - {name: --add-reviewer, help: 'Add or re-request reviewers by their login. Use "@copilot" to request review from Copilot', list: true, split: true}
      - {name: --attach, hidden: true}
      - {name: --base, help: Change the base branch for this pull request}
      - *body2
      - *body-file
      - {name: --milestone, help: Edit the milestone the pull request belongs to by name}
      - *remove-assignee
      - *remove-label
      - {name: --remove-milestone, help: Remove the milestone association from the pull request, type: boolean}
      - {name: --remove-project, help: Remove the pull request from projects by title, list: true, split: true}
      - {name: --remove-reviewer, help: 'Remove reviewers by their login. Use "@copilot" to remove review request from Copilot', list: true, split: true}
      - *title
      - *repo
  - name: pr lock
    summary: Lock pull request conversation
    effect: write
    positionals: [*number2]
    flags: [*reason, *repo]
  - name: pr merge
    summary: Merge a pull request
    effect: destructive
    positionals: [*number3]
    flags:
      - {name: --admin, hidden: true}
      - {name: --author-email, help: Email text for merge commit author}
      - {name: --auto, help: Automatically merge only after necessary requirements are met, type: boolean}
      - {name: --body, help: Body text for the merge commit}
      - *body-file
      - {name: --delete-branch, help: Delete the local and remote branch after merge, type: boolean}
      - {name: --disable-auto, help: Disable auto-merge for this pull request, type: boolean}
      - {name: --match-head-commit, help: Commit SHA that the pull request head must match to allow merge}
      - {name: --merge, help: Merge the commits with the base branch, type: boolean}
      - {name: --rebase, help: Rebase the commits onto the base branch, type: boolean}
      - {name: --squash, help: Squash the commits into one commit and merge it into the base branch, type: boolean}
      - {name: --subject, help: Subject text for the merge commit}
      - *repo
  - name: pr ready
    summary: Mark a pull request as ready for review
    effect: write
    positionals: [*number3]
    flags: [{name: --undo, help: 'Convert a pull request to "draft"', type: boolean}, *repo]
  - name: pr reopen
    summary: Reopen a pull request
    effect: write
    positionals: [*number4]
    flags: [*comment2, *repo]
  - name: pr revert
    summary: Revert a pull request
    effect: write
    positionals: [*number4]
    flags:
      - {name: --body, help: Body for the revert pull request}
      - *body-file
      - {name: --draft, help: Mark revert pull request as a draft, type: boolean}
      - {name: --title, help: Title for the revert pull request}
      - *repo
  - name: pr review
    summary: Add a review to a pull request
    effect: write
    positionals: [*number3]
    flags:
      - {name: --approve, help: Approve pull request, type: boolean}
      - {name: --body, help: Specify the body of a review}
      - *body-file
      - {name: --comment, help: Comment on a pull request, type: boolean}
      - {name: --request-changes, help: Request changes on a pull request, type: boolean}
      - *repo
  - name: pr unlock
    summary: Unlock pull request conversation
    effect: write
    positionals: [*number2]
    flags: [*repo]
  - name: pr update-branch
    summary: Update a pull request branch
    effect: write
    positionals: [*number3]
    flags: [{name: --rebase, help: Update PR branch by rebasing on top of latest base branch, type: boolean}, *repo]
  - name: pr view
    summary: View a pull request
    effect: read
    json: {fields-flag: --json, shape: '{additions: Int, assignees: [{login: String, name: String}], author: {login: String, name: String}, autoMergeRequest: JSON, baseRefName: String, baseRefOid: String, body: String, changedFiles: Int, closed: Boolean, closedAt: DateTime, closingIssuesReferences: JSON, comments: [{author: {login: String}, body: String, createdAt: DateTime, url: String}], commits: JSON, createdAt: DateTime, deletions: Int, files: JSON, fullDatabaseId: JSON, headRefName: String, headRefOid: String, headRepository: JSON, headRepositoryOwner: JSON, id: ID, isCrossRepository: Boolean, isDraft: Boolean, labels: [{name: String, color: String, description: String}], latestReviews: JSON, maintainerCanModify: Boolean, mergeCommit: JSON, mergeStateStatus: String, mergeable: String, mergedAt: DateTime, mergedBy: {login: String, name: String}, milestone: {number: Int, title: String}, number: Int, potentialMergeCommit: JSON, projectCards: JSON, projectItems: JSON, reactionGroups: JSON, reviewDecision: String, reviewRequests: JSON, reviews: JSON, state: String, statusCheckRollup: JSON, title: String, updatedAt: DateTime, url: String}'}
    positionals: [*number3]
    flags: [{name: --comments, hidden: true}, *repo]
  - name: project close
    summary: Close a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - &owner {name: --owner, help: 'Login of the owner. Use "@me" for the current user'}
      - {name: --undo, help: Reopen a closed project, type: boolean}
  - name: project copy
    summary: Copy a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --drafts, help: Include draft issues when copying, type: boolean}
      - {name: --source-owner, help: 'Login of the source owner. Use "@me" for the current user'}
      - {name: --target-owner, help: 'Login of the target owner. Use "@me" for the current user'}
      - {name: --title, help: Title for the new project, required: true}
  - name: project create
    summary: Create a project
    effect: write
    json: {args: [--format, json]}
    flags: [*owner, {name: --title, help: Title for the project, required: true}]
  - name: project delete
    summary: Delete a project
    effect: destructive
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [*owner]
  - name: project edit
    summary: Edit a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --description, help: New description of the project}
      - *owner
      - {name: --readme, help: New readme for the project}
      - {name: --title, help: New title for the project}
      - {name: --visibility, help: Change project visibility, choices: [PUBLIC, PRIVATE]}
  - name: project field-create
    summary: Create a field in a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --data-type, help: DataType of the new field, choices: [TEXT, SINGLE_SELECT, DATE, NUMBER]}
      - {name: --name, help: Name of the new field}
      - *owner
      - {name: --single-select-options, help: Options for SINGLE_SELECT data type, list: true, split: true}
  - name: project field-delete
    summary: Delete a field in a project
    effect: destructive
    json: {args: [--format, json]}
    flags: [{name: --id, help: ID of the field to delete, required: true}]
  - name: project field-list
    summary: List the fields in a project
    effect: read
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [{name: --limit, help: Maximum number of fields to fetch, type: integer, default: '30'}, *owner]
  - name: project item-add
    summary: Add a pull request or an issue to a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [*owner, {name: --url, help: URL of the issue or pull request to add to the project, required: true, allow: true}]
  - name: project item-archive
    summary: Archive an item in a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --id, help: ID of the item to archive, required: true}
      - *owner
      - {name: --undo, help: Unarchive an item, type: boolean}
  - name: project item-create
    summary: Create a draft issue item in a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --body, help: Body for the draft issue}
      - *owner
      - {name: --title, help: Title for the draft issue, required: true}
  - name: project item-delete
    summary: Delete an item from a project by ID
    effect: destructive
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [{name: --id, help: ID of the item to delete, required: true}, *owner]
  - name: project item-edit
    summary: Edit an item in a project
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --body, help: Body of the draft issue item}
      - {name: --clear, help: Remove field value, type: boolean}
      - {name: --date, help: Date value for the field (YYYY-MM-DD)}
      - {name: --field, help: Name of the field to update}
      - {name: --field-id, help: ID of the field to update}
      - {name: --id, help: ID of the item to edit}
      - {name: --iteration-id, help: ID of the iteration value to set on the field}
      - {name: --number, help: Number value for the field, type: number}
      - *owner
      - {name: --project-id, help: ID of the project to which the field belongs to}
      - {name: --single-select-option-id, help: ID of the single select option value to set on the field}
      - {name: --text, help: Text value for the field}
      - {name: --title, help: Title of the draft issue item}
      - {name: --url, help: URL of the issue or pull request whose project item to edit, allow: true}
      - {name: --value, help: Value to set on the field named by --field, type: boolean}
  - name: project item-list
    summary: List the items in a project
    effect: read
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags:
      - {name: --field, help: Name of a field to show as an extra column, list: true}
      - {name: --field-id, help: ID of a field to show as an extra column, list: true}
      - *limit
      - *owner
      - {name: --query, help: 'Filter items using the Projects filter syntax, e.g. "assignee:octocat -status:Done"'}
  - name: project link
    summary: Link a project to a repository or a team
    effect: write
    positionals: [{name: number}]
    flags:
      - *owner
      - {name: --repo, help: The repository to be linked to this project, pattern: '([\w.-]+/)?[\w.-]+'}
      - {name: --team, help: The team to be linked to this project, pattern: '([\w.-]+/)?[\w.-]+'}
  - name: project list
    summary: List the projects for an owner
    effect: read
    json: {args: [--format, json]}
    flags:
      - {name: --closed, help: Include closed projects, type: boolean}
      - {name: --limit, help: Maximum number of projects to fetch, type: integer, default: '30'}
      - {name: --owner, help: Login of the owner}
  - name: project mark-template
    summary: Mark a project as a template
    effect: write
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [{name: --owner, help: Login of the org owner}, {name: --undo, help: Unmark the project as a template, type: boolean}]
  - name: project unlink
    summary: Unlink a project from a repository or a team
    effect: write
    positionals: [{name: number}]
    flags:
      - *owner
      - {name: --repo, help: The repository to be unlinked from this project, pattern: '([\w.-]+/)?[\w.-]+'}
      - {name: --team, help: The team to be unlinked from this project, pattern: '([\w.-]+/)?[\w.-]+'}
  - name: project view
    summary: View a project
    effect: read
    json: {args: [--format, json]}
    positionals: [{name: number}]
    flags: [*owner]
  - name: release create
    summary: Create a new release
    effect: write
    positionals: [{name: tag, required: true}, {name: files, help: Assets to upload, list: true, path: value}]
    flags:
      - {name: --discussion-category, help: Start a discussion in the specified category}
      - &draft {name: --draft, help: Save the release as a draft instead of publishing it, type: boolean}
      - {name: --fail-on-no-commits, help: Fail if there are no commits since the last release (no impact on the first release), type: boolean}
      - {name: --generate-notes, help: Automatically generate title and notes for the release via GitHub Release Notes API, type: boolean}
      - {name: --latest, help: 'Mark this release as "Latest" (default [automatic based on date and version])', type: boolean}
      - &notes {name: --notes, help: Release notes}
      - &notes-file {name: --notes-file, help: Read release notes from file, path: value}
      - {name: --notes-from-tag, help: Fetch notes from the tag annotation or message of commit associated with tag, type: boolean}
      - {name: --notes-start-tag, help: Tag to use as the starting point for generating release notes}
      - &prerelease {name: --prerelease, help: Mark the release as a prerelease, type: boolean}
      - &target {name: --target, help: 'Target branch or full commit SHA (default [main branch])', list: true}
      - &title2 {name: --title, help: Release title}
      - &verify-tag {name: --verify-tag, help: 'Abort in case the git tag doesn''t already exist in the remote repository', type: boolean}
      - *repo
  - name: release list
    summary: List releases in a repository
    effect: read
    json: {fields-flag: --json, shape: '[{createdAt: DateTime, isDraft: Boolean, isImmutable: Boolean, isLatest: Boolean, isPrerelease: Boolean, name: String, publishedAt: DateTime, tagName: String}]'}
    flags:
      - {name: --exclude-drafts, help: Exclude draft releases, type: boolean}
      - {name: --exclude-pre-releases, help: Exclude pre-releases, type: boolean}
      - *limit
      - {name: --order, help: Order of releases returned, default: desc, choices: [asc, desc]}
      - *repo
  - name: release delete
    summary: Delete a release
    effect: destructive
    positionals: [{name: tag, required: true}]
    flags: [{name: --cleanup-tag, help: Delete the specified tag in addition to its release, type: boolean}, *yes, *repo]
  - name: release delete-asset
    summary: Delete an asset from a release
    effect: destructive
    positionals: [{name: tag, required: true}, {name: asset-name, required: true}]
    flags: [*yes, *repo]
  - name: release download
    summary: Download release assets
    effect: write
    positionals: [{name: tag}]
    flags:
      - {name: --archive, help: Download the source code archive in the specified format (zip or tar.gz)}
      - {name: --clobber, help: Overwrite existing files of the same name, type: boolean}
      - {name: --dir, help: The directory to download files into, default: '.', path: value}
      - {name: --output, help: The file to write a single asset to, path: value}
      - {name: --pattern, help: Download only assets that match a glob pattern, list: true}
      - {name: --skip-existing, help: Skip downloading when files of the same name exist, type: boolean}
      - *repo
  - name: release edit
    summary: Edit a release
    effect: write
    positionals: [{name: tag, required: true}]
    flags:
      - {name: --discussion-category, help: Start a discussion in the specified category when publishing a draft}
      - *draft
      - {name: --latest, help: 'Explicitly mark the release as "Latest"', type: boolean}
      - *notes
      - *notes-file
      - *prerelease
      - {name: --tag, help: The name of the tag}
      - *target
      - *title2
      - *verify-tag
      - *repo
  - name: release upload
    summary: Upload assets to a release
    effect: destructive
    positionals: [{name: tag, required: true}, {name: files, list: true, required: true, path: value}]
    flags: [{name: --clobber, help: Delete and re-upload existing assets of the same name, type: boolean}, *repo]
  - name: release verify
    summary: Verify the attestation for a release
    effect: read
    json: {args: [--format, json]}
    positionals: [{name: tag}]
    flags: [*repo]
  - name: release verify-asset
    summary: Verify that a given asset originated from a release
    effect: read
    json: {args: [--format, json]}
    positionals: [{name: tag}, {name: file-path, required: true, path: value}]
    flags: [*repo]
  - name: release view
    summary: View information about a release
    effect: read
    json: {fields-flag: --json, shape: '{apiUrl: String, assets: JSON, author: {login: String, name: String}, body: String, createdAt: DateTime, databaseId: Int, id: ID, isDraft: Boolean, isImmutable: Boolean, isPrerelease: Boolean, name: String, publishedAt: DateTime, tagName: String, tarballUrl: String, targetCommitish: String, uploadUrl: String, url: String, zipballUrl: String}'}
    positionals: [{name: tag}]
    flags: [*repo]
  - name: repo create
    summary: Create a new repository
    effect: write
    positionals: [{name: name, required: true, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags:
      - {name: --add-readme, help: Add a README file to the new repository, type: boolean}
      - {name: --clone, hidden: true}
      - &description {name: --description, help: Description of the repository}
      - {name: --disable-issues, help: Disable issues in the new repository, type: boolean}
      - {name: --disable-wiki, help: Disable wiki in the new repository, type: boolean}
      - {name: --gitignore, help: Specify a gitignore template for the repository}
      - &homepage {name: --homepage, help: Repository home page URL, allow: true}
      - {name: --include-all-branches, help: Include all branches from template repository, type: boolean}
      - {name: --internal, help: Make the new repository internal, type: boolean}
      - {name: --license, help: Specify an Open Source License for the repository}
      - {name: --private, help: Make the new repository private, type: boolean}
      - {name: --public, help: Make the new repository public, type: boolean}
      - {name: --push, hidden: true}
      - {name: --remote, hidden: true}
      - {name: --source, hidden: true}
      - {name: --team, help: The name of the organization team to be granted access, pattern: '[\w .-]+'}
  - name: repo list
    summary: List repositories owned by user or organization
    effect: read
    json: {fields-flag: --json, shape: '[{archivedAt: DateTime, assignableUsers: JSON, codeOfConduct: JSON, contactLinks: JSON, createdAt: DateTime, defaultBranchRef: JSON, deleteBranchOnMerge: Boolean, description: String, diskUsage: Int, forkCount: Int, fundingLinks: JSON, hasDiscussionsEnabled: Boolean, hasIssuesEnabled: Boolean, hasProjectsEnabled: Boolean, hasWikiEnabled: Boolean, homepageUrl: String, id: ID, isArchived: Boolean, isBlankIssuesEnabled: Boolean, isEmpty: Boolean, isFork: Boolean, isInOrganization: Boolean, isMirror: Boolean, isPrivate: Boolean, isSecurityPolicyEnabled: Boolean, isTemplate: Boolean, isUserConfigurationRepository: Boolean, issueTemplates: JSON, issues: JSON, labels: [{name: String, color: String, description: String}], languages: JSON, latestRelease: JSON, licenseInfo: JSON, mentionableUsers: JSON, mergeCommitAllowed: Boolean, milestones: JSON, mirrorUrl: JSON, name: String, nameWithOwner: String, openGraphImageUrl: JSON, owner: JSON, parent: JSON, primaryLanguage: JSON, projects: JSON, projectsV2: JSON, pullRequestTemplates: JSON, pullRequests: JSON, pushedAt: DateTime, rebaseMergeAllowed: Boolean, repositoryTopics: JSON, securityPolicyUrl: JSON, squashMergeAllowed: Boolean, sshUrl: String, stargazerCount: Int, templateRepository: JSON, updatedAt: DateTime, url: String, usesCustomOpenGraphImage: JSON, viewerCanAdminister: Boolean, viewerDefaultCommitEmail: JSON, viewerDefaultMergeMethod: JSON, viewerHasStarred: Boolean, viewerPermission: String, viewerPossibleCommitEmails: JSON, viewerSubscription: JSON, visibility: String, watchers: JSON}]'}
    positionals: [{name: owner}]
    flags:
      - {name: --archived, help: Show only archived repositories, type: boolean}
      - {name: --fork, help: Show only forks, type: boolean}
      - {name: --language, help: Filter by primary coding language}
      - {name: --limit, help: Maximum number of repositories to list, type: integer, default: '30'}
      - {name: --no-archived, help: Omit archived repositories, type: boolean}
      - {name: --source, help: Show only non-forks, type: boolean}
      - {name: --topic, help: Filter by topic, list: true, split: true}
      - {name: --visibility, help: Filter by repository visibility, choices: [public, private, internal]}
  - name: repo archive
    summary: Archive a repository
    effect: write
    capability: repo-admin
    positionals: [{name: repository, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags: [*yes]
  - name: repo autolink create
    summary: Create a new autolink reference
    effect: write
    positionals: [{name: key-prefix, required: true}, {name: url-template, required: true, allow: true}]
    flags: [{name: --numeric, help: Mark autolink as numeric, type: boolean}, *repo]
  - name: repo autolink delete
    summary: Delete an autolink reference
    effect: destructive
    positionals: [{name: id, required: true}]
    flags: [*yes, *repo]
  - name: repo autolink list
    summary: List autolink references for a GitHub repository
    effect: read
    json: {fields-flag: --json, shape: '[{id: ID, isAlphanumeric: Boolean, keyPrefix: String, urlTemplate: String}]'}
    flags: [*repo]
  - name: repo autolink view
    summary: View an autolink reference
    effect: read
    json: {fields-flag: --json, shape: '{id: ID, isAlphanumeric: Boolean, keyPrefix: String, urlTemplate: String}'}
    positionals: [{name: id, required: true}]
    flags: [*repo]
  - name: repo delete
    summary: Delete a repository
    effect: destructive
    capability: repo-admin
    positionals: [{name: repository, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags: [*yes]
  - name: repo deploy-key add
    summary: Add a deploy key to a GitHub repository
    effect: write
    capability: repo-admin
    positionals: [{name: key-file, required: true, path: value}]
    flags:
      - {name: --allow-write, help: Allow write access for the key, type: boolean}
      - {name: --title, help: Title of the new key}
      - *repo
  - name: repo deploy-key delete
    summary: Delete a deploy key from a GitHub repository
    effect: destructive
    capability: repo-admin
    positionals: [{name: key-id, required: true}]
    flags: [*repo]
  - name: repo deploy-key list
    summary: List deploy keys in a GitHub repository
    effect: read
    json: {fields-flag: --json, shape: '[{createdAt: DateTime, id: ID, key: String, readOnly: Boolean, title: String}]'}
    flags: [*repo]
  - name: repo edit
    summary: Edit repository settings
    effect: destructive
    capability: repo-admin
    positionals: [{name: repository, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags:
      - {name: --accept-visibility-change-consequences, help: Accept the consequences of changing the repository visibility, type: boolean}
      - {name: --add-topic, help: Add repository topic, list: true, split: true}
      - {name: --allow-forking, help: Allow forking of an organization repository, type: boolean}
      - {name: --allow-update-branch, help: Allow a pull request head branch that is behind its base branch to be updated, type: boolean}
      - {name: --default-branch, help: Set the default branch name for the repository}
      - {name: --delete-branch-on-merge, help: Delete head branch when pull requests are merged, type: boolean}
      - *description
      - {name: --enable-advanced-security, help: Enable advanced security in the repository, type: boolean}
      - {name: --enable-auto-merge, help: Enable auto-merge functionality, type: boolean}
      - {name: --enable-discussions, help: Enable discussions in the repository, type: boolean}
      - {name: --enable-issues, help: Enable issues in the repository, type: boolean}
      - {name: --enable-merge-commit, help: Enable merging pull requests via merge commit, type: boolean}
      - {name: --enable-projects, help: Enable projects in the repository, type: boolean}
      - {name: --enable-rebase-merge, help: Enable merging pull requests via rebase, type: boolean}
      - {name: --enable-secret-scanning, help: Enable secret scanning in the repository, type: boolean}
      - {name: --enable-secret-scanning-push-protection, help: Enable secret scanning push protection in the repository, type: boolean}
      - {name: --enable-squash-merge, help: Enable merging pull requests via squashed commit, type: boolean}
      - {name: --enable-wiki, help: Enable wiki in the repository, type: boolean}
      - *homepage
      - {name: --remove-topic, help: Remove repository topic, list: true, split: true}
      - {name: --squash-merge-commit-message, help: The default value for a squash merge commit message, choices: [default, pr-title, pr-title-commits, pr-title-description]}
      - {name: --visibility, help: 'Change the visibility of the repository to {public,private,internal}'}
  - name: repo fork
    summary: Create a fork of a repository
    effect: write
    no-double-dash: true
    positionals: [{name: repository, required: true, pattern: '[\w.-]+/[\w.-]+'}]
    flags:
      - {name: --clone, hidden: true}
      - {name: --default-branch-only, help: Only include the default branch in the fork, type: boolean}
      - {name: --fork-name, help: Rename the forked repository}
      - {name: --org, help: Create the fork in an organization}
      - {name: --remote, hidden: true}
      - {name: --remote-name, hidden: true}
  - name: repo gitignore list
    summary: List available repository gitignore templates
    effect: read
  - name: repo gitignore view
    summary: View an available repository gitignore template
    effect: read
    positionals: [{name: template, required: true}]
  - name: repo license list
    summary: List common repository licenses
    effect: read
  - name: repo license view
    summary: View a specific repository license
    effect: read
    positionals: [{name: license-key, help: license-key or spdx-id, required: true}]
  - name: repo read-dir
    summary: List a directory in a repository (preview)
    effect: read
    json: {fields-flag: --json, shape: '[{gitSHA: String, gitType: JSON, mode: JSON, modeOctal: JSON, name: String, nameRaw: JSON, path: String, pathRaw: JSON, size: Int, submodule: JSON, type: String}]'}
    positionals: [{name: path, help: A path in the repository, path: no}]
    flags: [{name: --ref, help: 'The branch, tag, or commit to list from'}, *repo]
  - name: repo read-file
    summary: Read a file from a repository (preview)
    effect: read
    json: {fields-flag: --json, shape: '{content: String, downloadUrl: JSON, encoding: String, gitSHA: String, gitUrl: JSON, htmlUrl: JSON, name: String, path: String, size: Int, type: String, url: String}'}
    positionals: [{name: path, help: A path in the repository, required: true, path: no}]
    flags:
      - {name: --clobber, hidden: true}
      - {name: --output, hidden: true}
      - {name: --ref, help: 'The branch, tag, or commit to read from'}
      - *repo
  - name: repo rename
    summary: Rename a repository
    effect: write
    capability: repo-admin
    positionals: [{name: new-name}]
    flags: [*repo, *yes]
  - name: repo sync
    summary: Sync a repository
    effect: destructive
    positionals: [{name: destination-repository, required: true, pattern: '[\w.-]+/[\w.-]+'}]
    flags:
      - {name: --branch, help: Branch to sync, list: true}
      - {name: --force, help: Hard reset the branch of the destination repository to match the source repository, type: boolean}
      - {name: --source, help: Source repository, path: no, pattern: '[\w.-]+/[\w.-]+'}
  - name: repo unarchive
    summary: Unarchive a repository
    effect: write
    capability: repo-admin
    positionals: [{name: repository, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags: [*yes]
  - name: repo view
    summary: View a repository
    effect: read
    json: {fields-flag: --json, shape: '{archivedAt: DateTime, assignableUsers: JSON, codeOfConduct: JSON, contactLinks: JSON, createdAt: DateTime, defaultBranchRef: JSON, deleteBranchOnMerge: Boolean, description: String, diskUsage: Int, forkCount: Int, fundingLinks: JSON, hasDiscussionsEnabled: Boolean, hasIssuesEnabled: Boolean, hasProjectsEnabled: Boolean, hasWikiEnabled: Boolean, homepageUrl: String, id: ID, isArchived: Boolean, isBlankIssuesEnabled: Boolean, isEmpty: Boolean, isFork: Boolean, isInOrganization: Boolean, isMirror: Boolean, isPrivate: Boolean, isSecurityPolicyEnabled: Boolean, isTemplate: Boolean, isUserConfigurationRepository: Boolean, issueTemplates: JSON, issues: JSON, labels: [{name: String, color: String, description: String}], languages: JSON, latestRelease: JSON, licenseInfo: JSON, mentionableUsers: JSON, mergeCommitAllowed: Boolean, milestones: JSON, mirrorUrl: JSON, name: String, nameWithOwner: String, openGraphImageUrl: JSON, owner: JSON, parent: JSON, primaryLanguage: JSON, projects: JSON, projectsV2: JSON, pullRequestTemplates: JSON, pullRequests: JSON, pushedAt: DateTime, rebaseMergeAllowed: Boolean, repositoryTopics: JSON, securityPolicyUrl: JSON, squashMergeAllowed: Boolean, sshUrl: String, stargazerCount: Int, templateRepository: JSON, updatedAt: DateTime, url: String, usesCustomOpenGraphImage: JSON, viewerCanAdminister: Boolean, viewerDefaultCommitEmail: JSON, viewerDefaultMergeMethod: JSON, viewerHasStarred: Boolean, viewerPermission: String, viewerPossibleCommitEmails: JSON, viewerSubscription: JSON, visibility: String, watchers: JSON}'}
    positionals: [{name: repository, pattern: '([\w.-]+/)?[\w.-]+'}]
    flags: [{name: --branch, help: View a specific branch of the repository}]
  - name: cache delete
    summary: Delete GitHub Actions caches
    effect: destructive
    positionals: [{name: cache-id, help: cache-id or cache-key}]
    flags:
      - {name: --all, help: 'Delete all caches, can be used with --ref to delete all caches for a specific ref', type: boolean}
      - {name: --ref, help: 'Delete by cache key and ref, formatted as refs/heads/<branch name> or refs/pull/<number>/merge'}
      - {name: --succeed-on-no-caches, help: Return exit code 0 if no caches found. Must be used in conjunction with --all, type: boolean}
      - *repo
  - name: cache list
    summary: List GitHub Actions caches
    effect: read
    json: {fields-flag: --json, shape: '[{createdAt: DateTime, id: ID, key: String, lastAccessedAt: DateTime, ref: String, sizeInBytes: Int, version: String}]'}
    flags:
      - {name: --key, help: Filter by cache key prefix}
      - {name: --limit, help: Maximum number of caches to fetch, type: integer, default: '30'}
      - {name: --order, help: Order of caches returned, default: desc, choices: [asc, desc]}
      - {name: --ref, help: 'Filter by ref, formatted as refs/heads/<branch name> or refs/pull/<number>/merge'}
      - {name: --sort, help: Sort fetched caches, default: last_accessed_at, choices: [created_at, last_accessed_at, size_in_bytes]}
      - *repo
  - name: run cancel
    summary: Cancel a workflow run
    effect: write
    positionals: [{name: run-id}]
    flags: [{name: --force, help: Force cancel a workflow run, type: boolean}, *repo]
  - name: run delete
    summary: Delete a workflow run
    effect: destructive
    positionals: [{name: run-id}]
    flags: [*repo]
  - name: run download
    summary: Download artifacts generated by a workflow run
    effect: write
    positionals: [{name: run-id}]
    flags:
      - {name: --dir, help: The directory to download artifacts into, default: '.', path: value}
      - {name: --name, help: Download artifacts that match any of the given names, list: true}
      - {name: --pattern, help: Download artifacts that match a glob pattern, list: true}
      - *repo
  - name: run list
    summary: List recent workflow runs
    effect: read
    json: {fields-flag: --json, shape: '[{attempt: Int, conclusion: String, createdAt: DateTime, databaseId: Int, displayTitle: String, event: String, headBranch: String, headSha: String, name: String, number: Int, startedAt: DateTime, status: String, updatedAt: DateTime, url: String, workflowDatabaseId: Int, workflowName: String}]'}
    flags:
      - &all {name: --all, help: Include disabled workflows, type: boolean}
      - {name: --branch, help: Filter runs by branch}
      - {name: --commit, help: Filter runs by the SHA of the commit}
      - {name: --created, help: Filter runs by the date it was created}
      - {name: --event, help: Filter runs by which event triggered the run}
      - {name: --limit, help: Maximum number of runs to fetch, type: integer, default: '20'}
      - {name: --status, help: Filter runs by status, choices: [queued, completed, in_progress, requested, waiting, pending, action_required, cancelled, failure, neutral, skipped, stale, startup_failure, success, timed_out]}
      - {name: --user, help: Filter runs by user who triggered the run}
      - {name: --workflow, help: Filter runs by workflow}
      - *repo
  - name: run rerun
    summary: Rerun a run
    effect: write
    positionals: [{name: run-id}]
    flags:
      - {name: --debug, help: Rerun with debug logging, type: boolean}
      - {name: --failed, help: 'Rerun only failed jobs, including dependencies', type: boolean}
      - {name: --job, help: 'Rerun a specific job ID from a run, including dependencies'}
      - *repo
  - name: run view
    summary: View a summary of a workflow run
    effect: read
    positionals: [{name: run-id}]
    flags:
      - {name: --attempt, help: The attempt number of the workflow run, type: integer}
      - {name: --exit-status, hidden: true}
      - {name: --job, help: View a specific job ID from a run}
      - {name: --log, help: View full log for either a run or specific job, type: boolean}
      - {name: --log-failed, help: View the log for any failed steps in a run or specific job, type: boolean}
      - {name: --verbose, help: Show job steps, type: boolean}
      - *repo
  - name: workflow disable
    summary: Disable a workflow
    effect: write
    positionals: [&workflow-id {name: workflow-id, help: workflow-id or workflow-name}]
    flags: [*repo]
  - name: workflow enable
    summary: Enable a workflow
    effect: write
    positionals: [*workflow-id]
    flags: [*repo]
  - name: workflow list
    summary: List workflows
    effect: read
    json: {fields-flag: --json, shape: '[{id: ID, name: String, path: String, state: String}]'}
    flags: [*all, {name: --limit, help: Maximum number of workflows to fetch, type: integer, default: '50'}, *repo]
  - name: workflow run
    summary: Run a workflow by creating a workflow_dispatch event
    effect: write
    positionals: [*workflow-id]
    flags:
      - {name: --field, help: 'Add a parameter as key=value, or as key=@file', list: true, path: key-at, allow: true}
      - {name: --json, hidden: true}
      - &raw-field {name: --raw-field, help: Add a string parameter in key=value format, list: true, path: no, allow: true}
      - {name: --ref, help: 'Branch or tag name which contains the version of the workflow file you''d like to run'}
      - *repo
  - name: workflow view
    summary: View the summary of a workflow
    effect: read
    positionals: [{name: workflow-id, help: 'workflow-id, workflow-name or filename', path: no}]
    flags:
      - {name: --ref, help: 'The branch or tag name which contains the version of the workflow file you''d like to view'}
      - {name: --yaml, help: View the workflow yaml file, type: boolean}
      - *repo
  - name: api
    summary: Make an authenticated GitHub API request
    effect: destructive
    json: {shape: JSON}
    positionals: [{name: endpoint, help: 'A path such as repos/OWNER/REPO, or graphql', required: true, pattern: '([^:]|:+[^:/])*'}]
    flags:
      - {name: --cache, hidden: true}
      - {name: --field, help: 'Add a typed parameter as key=value, or as key=@file', list: true, path: key-at, allow: true}
      - {name: --header, help: 'Add a HTTP request header in key:value format', list: true, path: no}
      - {name: --hostname, hidden: true}
      - {name: --include, hidden: true}
      - {name: --input, help: The file to use as body for the HTTP request, path: value}
      - {name: --method, help: The HTTP method for the request, default: GET}
      - {name: --paginate, help: Make additional HTTP requests to fetch all pages of results, type: boolean}
      - {name: --preview, help: 'Opt into GitHub API previews (names should omit ''-preview'')', list: true, split: true}
      - *raw-field
      - {name: --silent, hidden: true}
      - {name: --slurp, help: 'Use with "--paginate" to return an array of all pages of either JSON arrays or objects', type: boolean}
      - {name: --verbose, hidden: true}
  - name: gpg-key add
    summary: Add a GPG key to your GitHub account
    effect: write
    positionals: [{name: key-file, path: value}]
    flags: [&title3 {name: --title, help: Title for the new key}]
  - name: gpg-key delete
    summary: Delete a GPG key from your GitHub account
    effect: destructive
    positionals: [{name: key-id, required: true}]
    flags: [*yes]
  - name: gpg-key list
    summary: Lists GPG keys in your GitHub account
    effect: read
  - name: label clone
    summary: Clones labels from one repository to another
    effect: write
    positionals: [{name: source-repository, required: true, pattern: '[\w.-]+/[\w.-]+'}]
    flags: [{name: --force, help: Overwrite labels in the destination repository, type: boolean}, *repo]
  - name: label create
    summary: Create a new label
    effect: write
    positionals: [{name: name, required: true}]
    flags:
      - &color {name: --color, help: Color of the label}
      - &description2 {name: --description, help: Description of the label}
      - {name: --force, help: Update the label color and description if label already exists, type: boolean}
      - *repo
  - name: label delete
    summary: Delete a label from a repository
    effect: destructive
    positionals: [{name: name, required: true}]
    flags: [*yes, *repo]
  - name: label edit
    summary: Edit a label
    effect: write
    positionals: [{name: name, required: true}]
    flags: [*color, *description2, {name: --name, help: New name of the label}, *repo]
  - name: label list
    summary: List labels in a repository
    effect: read
    json: {fields-flag: --json, shape: '[{color: String, createdAt: DateTime, description: String, id: ID, isDefault: Boolean, name: String, updatedAt: DateTime, url: String}]'}
    flags:
      - {name: --limit, help: Maximum number of labels to fetch, type: integer, default: '30'}
      - {name: --order, help: Order of labels returned, default: asc, choices: [asc, desc]}
      - {name: --search, help: Search label names and descriptions}
      - {name: --sort, help: Sort fetched labels, default: created, choices: [created, name]}
      - *repo
  - name: ruleset check
    summary: View rules that would apply to a given branch
    effect: read
    positionals: [{name: branch}]
    flags: [{name: --default, help: Check rules on default branch, type: boolean}, *repo]
  - name: ruleset list
    summary: List rulesets for a repository or organization
    effect: read
    flags:
      - {name: --limit, help: Maximum number of rulesets to list, type: integer, default: '30'}
      - {name: --org, help: List organization-wide rulesets for the provided organization}
      - &parents {name: --parents, help: Whether to include rulesets configured at higher levels that also apply, type: boolean, default: 'true'}
      - *repo
  - name: ruleset view
    summary: View information about a ruleset
    effect: read
    positionals: [{name: ruleset-id}]
    flags: [{name: --org, help: Organization name if the provided ID is an organization-level ruleset}, *parents, *repo]
  - name: search code
    summary: Search within code
    effect: read
    json: {fields-flag: --json, shape: '[{path: String, repository: JSON, sha: String, textMatches: JSON, url: String}]'}
    positionals: [{name: query, help: 'Keywords and qualifiers, one an item', list: true, required: true}]
    flags:
      - {name: --extension, help: Filter on file extension}
      - {name: --filename, help: Filter on filename, path: no}
      - {name: --language, help: Filter results by language}
      - {name: --limit, help: Maximum number of code results to fetch, type: integer, default: '30'}
      - {name: --match, help: Restrict search to file contents or file path, list: true, split: true, choices: [file, path]}
      - &owner2 {name: --owner, help: Filter on owner, list: true, split: true}
      - &repo2 {name: --repo, help: 'Filter on repository, in OWNER/REPO format', pattern: '[\w./,-]+'}
      - {name: --size, help: 'Filter on size range, in kilobytes'}
  - name: search commits
    summary: Search for commits
    effect: read
    json: {fields-flag: --json, shape: '[{author: JSON, commit: JSON, committer: JSON, id: ID, parents: JSON, repository: JSON, sha: String, url: String}]'}
    positionals: [&query {name: query, help: 'Keywords and qualifiers, one an item', list: true}]
    flags:
      - *author
      - {name: --author-date, help: Filter based on authored date}
      - {name: --author-email, help: Filter on author email}
      - {name: --author-name, help: Filter on author name}
      - {name: --committer, help: Filter by committer}
      - {name: --committer-date, help: Filter based on committed date}
      - {name: --committer-email, help: Filter on committer email}
      - {name: --committer-name, help: Filter on committer name}
      - {name: --hash, help: Filter by commit hash}
      - {name: --limit, help: Maximum number of commits to fetch, type: integer, default: '30'}
      - {name: --merge, help: Filter on merge commits, type: boolean}
      - {name: --order, help: 'Order of commits returned, ignored unless ''--sort'' flag is specified', default: desc, choices: [asc, desc]}
      - &owner3 {name: --owner, help: Filter on repository owner, list: true, split: true}
      - {name: --parent, help: Filter by parent hash}
      - *repo2
      - {name: --sort, help: Sort fetched commits, choices: [author-date, committer-date]}
      - {name: --tree, help: Filter by tree hash}
      - &visibility {name: --visibility, help: Filter based on repository visibility, list: true, split: true, choices: [public, private, internal]}
  - name: search issues
    summary: Search for issues
    effect: read
    json: {fields-flag: --json, shape: '[{assignees: [{login: String, name: String}], author: {login: String, name: String}, authorAssociation: JSON, body: String, closedAt: DateTime, commentsCount: Int, createdAt: DateTime, id: ID, isLocked: Boolean, isPullRequest: Boolean, labels: [{name: String, color: String, description: String}], number: Int, repository: JSON, state: String, title: String, updatedAt: DateTime, url: String}]'}
    positionals: [*query]
    flags:
      - *app
      - &archived {name: --archived, help: 'Filter based on the repository archived state {true|false}', type: boolean}
      - *assignee2
      - *author
      - &closed {name: --closed, help: Filter on closed at date}
      - &commenter {name: --commenter, help: Filter based on comments by user}
      - &comments {name: --comments, help: Filter on number of comments}
      - &created {name: --created, help: Filter based on created at date}
      - {name: --include-prs, help: Include pull requests in results, type: boolean}
      - &interactions {name: --interactions, help: Filter on number of reactions and comments}
      - &involves {name: --involves, help: Filter based on involvement of user}
      - &label3 {name: --label, help: Filter on label, list: true, split: true}
      - &language {name: --language, help: Filter based on the coding language}
      - &limit2 {name: --limit, help: Maximum number of results to fetch, type: integer, default: '30'}
      - &locked {name: --locked, help: Filter on locked conversation status, type: boolean}
      - &match {name: --match, help: Restrict search to specific field of issue, list: true, split: true, choices: [title, body, comments]}
      - &mentions {name: --mentions, help: Filter based on user mentions}
      - &milestone {name: --milestone, help: Filter by milestone title}
      - &no-assignee {name: --no-assignee, help: Filter on missing assignee, type: boolean}
      - &no-label {name: --no-label, help: Filter on missing label, type: boolean}
      - &no-milestone {name: --no-milestone, help: Filter on missing milestone, type: boolean}
      - &no-project {name: --no-project, help: Filter on missing project, type: boolean}
      - &order {name: --order, help: 'Order of results returned, ignored unless ''--sort'' flag is specified', default: desc, choices: [asc, desc]}
      - *owner3
      - &project {name: --project, help: Filter on project board owner/number}
      - &reactions {name: --reactions, help: Filter on number of reactions}
      - *repo2
      - {name: --search-type, help: Type of issue search to perform, default: lexical, choices: [lexical, semantic, hybrid]}
      - {name: --sort, help: Sort fetched results, choices: [comments, created, interactions, reactions, reactions-+1, reactions--1, reactions-heart, reactions-smile, reactions-tada, reactions-thinking_face, updated]}
      - &state2 {name: --state, help: Filter based on state, choices: [open, closed]}
      - &team-mentions {name: --team-mentions, help: Filter based on team mentions}
      - &updated {name: --updated, help: Filter on last updated at date}
      - *visibility
  - name: search prs
    summary: Search for pull requests
    effect: read
    json: {fields-flag: --json, shape: '[{assignees: [{login: String, name: String}], author: {login: String, name: String}, authorAssociation: JSON, body: String, closedAt: DateTime, commentsCount: Int, createdAt: DateTime, id: ID, isDraft: Boolean, isLocked: Boolean, isPullRequest: Boolean, labels: [{name: String, color: String, description: String}], number: Int, repository: JSON, state: String, title: String, updatedAt: DateTime, url: String}]'}
    positionals: [*query]
    flags:
      - *app
      - *archived
      - *assignee2
      - *author
      - {name: --base, help: Filter on base branch name}
      - {name: --checks, help: Filter based on status of the checks, choices: [pending, success, failure]}
      - *closed
      - *commenter
      - *comments
      - *created
      - {name: --draft, help: Filter based on draft state, type: boolean}
      - {name: --head, help: Filter on head branch name}
      - *interactions
      - *involves
      - *label3
      - *language
      - *limit2
      - *locked
      - *match
      - *mentions
      - {name: --merged, help: Filter based on merged state, type: boolean}
      - {name: --merged-at, help: Filter on merged at date}
      - *milestone
      - *no-assignee
      - *no-label
      - *no-milestone
      - *no-project
      - *order
      - *owner3
      - *project
      - *reactions
      - *repo2
      - {name: --review, help: Filter based on review status, choices: [none, required, approved, changes_requested]}
      - {name: --review-requested, help: Filter on user or team requested to review}
      - {name: --reviewed-by, help: Filter on user who reviewed}
      - {name: --sort, help: Sort fetched results, choices: [comments, reactions, reactions-+1, reactions--1, reactions-smile, reactions-thinking_face, reactions-heart, reactions-tada, interactions, created, updated]}
      - *state2
      - *team-mentions
      - *updated
      - *visibility
  - name: search repos
    summary: Search for repositories
    effect: read
    json: {fields-flag: --json, shape: '[{createdAt: DateTime, defaultBranch: String, description: String, forksCount: Int, fullName: String, hasDownloads: Boolean, hasIssues: Boolean, hasPages: Boolean, hasProjects: Boolean, hasWiki: Boolean, homepage: String, id: ID, isArchived: Boolean, isDisabled: Boolean, isFork: Boolean, isPrivate: Boolean, language: String, license: JSON, name: String, openIssuesCount: Int, owner: JSON, pushedAt: DateTime, size: Int, stargazersCount: Int, updatedAt: DateTime, url: String, visibility: String, watchersCount: Int}]'}
    positionals: [*query]
    flags:
      - *archived
      - *created
      - {name: --followers, help: Filter based on number of followers}
      - {name: --forks, help: Filter on number of forks}
      - {name: --good-first-issues, help: 'Filter on number of issues with the ''good first issue'' label'}
      - {name: --help-wanted-issues, help: 'Filter on number of issues with the ''help wanted'' label'}
      - {name: --include-forks, help: Include forks in fetched repositories, choices: ['false', 'true', only]}
      - *language
      - {name: --license, help: Filter based on license type, list: true, split: true}
      - {name: --limit, help: Maximum number of repositories to fetch, type: integer, default: '30'}
      - {name: --match, help: Restrict search to specific field of repository, list: true, split: true, choices: [name, description, readme]}
      - {name: --number-topics, help: Filter on number of topics}
      - {name: --order, help: 'Order of repositories returned, ignored unless ''--sort'' flag is specified', default: desc, choices: [asc, desc]}
      - *owner2
      - {name: --size, help: 'Filter on a size range, in kilobytes'}
      - {name: --sort, help: Sort fetched repositories, choices: [forks, help-wanted-issues, stars, updated]}
      - {name: --stars, help: Filter on number of stars}
      - {name: --topic, help: Filter on topic, list: true, split: true}
      - *updated
      - {name: --visibility, help: Filter based on visibility, list: true, split: true, choices: [public, private, internal]}
  - name: secret delete
    summary: Delete secrets
    effect: destructive
    positionals: [&secret-name {name: secret-name, required: true}]
    flags:
      - {name: --app, help: Delete a secret for a specific application, choices: [actions, agents, codespaces, dependabot]}
      - {name: --env, help: Delete a secret for an environment}
      - {name: --org, help: Delete a secret for an organization}
      - {name: --user, help: Delete a secret for your user, type: boolean}
      - *repo
  - name: secret list
    summary: List secrets
    effect: read
    json: {fields-flag: --json, shape: '[{name: String, numSelectedRepos: Int, selectedReposURL: JSON, updatedAt: DateTime, visibility: String}]'}
    flags:
      - {name: --app, help: List secrets for a specific application, choices: [actions, agents, codespaces, dependabot]}
      - {name: --env, help: List secrets for an environment}
      - {name: --org, help: List secrets for an organization}
      - {name: --user, help: List a secret for your user, type: boolean}
      - *repo
  - name: secret set
    summary: Create or update secrets
    effect: destructive
    stdin: The value of the secret
    positionals: [*secret-name]
    flags:
      - {name: --app, help: Set the application for a secret, choices: [actions, agents, codespaces, dependabot]}
      - {name: --body, hidden: true}
      - {name: --env, help: Set deployment environment secret}
      - {name: --env-file, help: Load secret names and values from a dotenv-formatted file, path: value}
      - {name: --no-repos-selected, help: No repositories can access the organization secret, type: boolean}
      - {name: --no-store, help: 'Print the encrypted, base64-encoded value instead of storing it on GitHub', type: boolean}
      - {name: --org, help: Set organization secret}
      - {name: --repos, help: List of repositories that can access an organization or user secret, pattern: '[\w.-]+(/[\w.-]+)?(,[\w.-]+(/[\w.-]+)?)*'}
      - {name: --user, help: Set a secret for your user, type: boolean}
      - {name: --visibility, help: Set visibility for an organization secret, default: private, choices: [all, private, selected]}
      - *repo
  - name: ssh-key add
    summary: Add an SSH key to your GitHub account
    effect: write
    positionals: [{name: key-file, path: value}]
    flags: [*title3, {name: --type, help: Type of the ssh key, default: authentication, choices: [authentication, signing]}]
  - name: ssh-key delete
    summary: Delete an SSH key from your GitHub account
    effect: destructive
    positionals: [{name: id, required: true}]
    flags: [*yes]
  - name: ssh-key list
    summary: Lists SSH keys in your GitHub account
    effect: read
  - name: status
    summary: 'Print information about relevant issues, pull requests, and notifications across repositories'
    effect: read
    flags:
      - {name: --exclude, help: Comma separated list of repos to exclude in owner/name format, list: true, split: true, pattern: '[\w.-]+/[\w.-]+'}
      - {name: --org, help: Report status within an organization}
  - name: variable delete
    summary: Delete variables
    effect: destructive
    positionals: [&variable-name {name: variable-name, required: true}]
    flags:
      - {name: --env, help: Delete a variable for an environment}
      - {name: --org, help: Delete a variable for an organization}
      - *repo
  - name: variable get
    summary: Get variables
    effect: read
    json: {fields-flag: --json, shape: '{createdAt: DateTime, name: String, numSelectedRepos: Int, selectedReposURL: JSON, updatedAt: DateTime, value: String, visibility: String}'}
    positionals: [*variable-name]
    flags:
      - {name: --env, help: Get a variable for an environment}
      - {name: --org, help: Get a variable for an organization}
      - *repo
  - name: variable list
    summary: List variables
    effect: read
    json: {fields-flag: --json, shape: '[{createdAt: DateTime, name: String, numSelectedRepos: Int, selectedReposURL: JSON, updatedAt: DateTime, value: String, visibility: String}]'}
    flags:
      - {name: --env, help: List variables for an environment}
      - {name: --org, help: List variables for an organization}
      - *repo
  - name: variable set
    summary: Create or update variables
    effect: write
    positionals: [*variable-name]
    flags:
      - {name: --body, help: The value for the variable (reads from standard input if not specified)}
      - {name: --env, help: Set deployment environment variable}
      - {name: --env-file, help: Load variable names and values from a dotenv-formatted file, path: value}
      - {name: --org, help: Set organization variable}
      - {name: --repos, help: List of repositories that can access an organization variable, pattern: '[\w.-]+(/[\w.-]+)?(,[\w.-]+(/[\w.-]+)?)*'}
      - {name: --visibility, help: Set visibility for an organization variable, default: private, choices: [all, private, selected]}
      - *repo

  # These show the token, change gh itself, run git, ssh, an editor, a browser or an agent, or wait.
  - {name: auth login, effect: write, hidden: true}
  - {name: auth logout, effect: write, hidden: true}
  - {name: auth refresh, effect: write, hidden: true}
  - {name: auth setup-git, effect: write, hidden: true}
  - {name: auth status, effect: read, hidden: true}
  - {name: auth switch, effect: write, hidden: true}
  - {name: auth token, effect: read, hidden: true}
  - {name: browse, effect: write, hidden: true}
  - {name: codespace code, effect: write, hidden: true}
  - {name: codespace cp, effect: write, hidden: true}
  - {name: codespace create, effect: write, hidden: true}
  - {name: codespace delete, effect: destructive, hidden: true}
  - {name: codespace edit, effect: write, hidden: true}
  - {name: codespace jupyter, effect: write, hidden: true}
  - {name: codespace list, effect: read, hidden: true}
  - {name: codespace logs, effect: read, hidden: true}
  - {name: codespace ports, effect: read, hidden: true}
  - {name: codespace ports forward, effect: write, hidden: true}
  - {name: codespace ports visibility, effect: write, hidden: true}
  - {name: codespace rebuild, effect: write, hidden: true}
  - {name: codespace ssh, effect: write, hidden: true}
  - {name: codespace stop, effect: write, hidden: true}
  - {name: codespace view, effect: read, hidden: true}
  - {name: gist clone, effect: write, hidden: true}
  - {name: gist edit, effect: write, hidden: true}
  - {name: pr checkout, effect: write, hidden: true}
  - {name: repo clone, effect: write, hidden: true}
  - {name: repo set-default, effect: write, hidden: true}
  - {name: skill install, effect: write, hidden: true}
  - {name: skill list, effect: read, hidden: true}
  - {name: skill preview, effect: read, hidden: true}
  - {name: skill publish, effect: write, hidden: true}
  - {name: skill search, effect: read, hidden: true}
  - {name: skill update, effect: write, hidden: true}
  - {name: run watch, effect: read, hidden: true}
  - {name: agent-task create, effect: write, hidden: true}
  - {name: agent-task list, effect: read, hidden: true}
  - {name: agent-task view, effect: read, hidden: true}
  - {name: alias delete, effect: destructive, hidden: true}
  - {name: alias import, effect: write, hidden: true}
  - {name: alias list, effect: read, hidden: true}
  - {name: alias set, effect: write, hidden: true}
  - {name: attestation download, effect: write, hidden: true}
  - {name: attestation trusted-root, effect: read, hidden: true}
  - {name: attestation verify, effect: read, hidden: true}
  - {name: config clear-cache, effect: destructive, hidden: true}
  - {name: config get, effect: read, hidden: true}
  - {name: config list, effect: read, hidden: true}
  - {name: config set, effect: write, hidden: true}
  - {name: copilot, effect: write, hidden: true}
  - {name: extension browse, effect: write, hidden: true}
  - {name: extension create, effect: write, hidden: true}
  - {name: extension exec, effect: write, hidden: true}
  - {name: extension install, effect: write, hidden: true}
  - {name: extension list, effect: read, hidden: true}
  - {name: extension remove, effect: destructive, hidden: true}
  - {name: extension search, effect: read, hidden: true}
  - {name: extension upgrade, effect: write, hidden: true}
  - {name: licenses, effect: read, hidden: true}
  - {name: preview prompter, effect: write, hidden: true}
