//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

//go:embed mirror.sql
var mirrorTables string

const (
	ofIssue = " JOIN issue i ON i.id = x.issue_id JOIN repository r ON r.id = i.repo_id"
	ofRepo  = " LEFT JOIN repository r ON r.id = x.repo_id"
	dueDate = "iif(x.deadline_unix BETWEEN 1 AND 2e11, date(x.deadline_unix, 'unixepoch'), NULL)"
)

// copies has, for each table of mirror.sql, its columns and their source in Gitea's database.
var copies = map[string]struct{ columns, from string }{
	"threads": {`'repo', r.name, 'number', x."index", 'title', x.name, 'body', trim(x.content), 'author', u.name, 'pull', x.is_pull,
		'state', iif(x.is_closed, 'closed', 'open'), 'locked', x.is_locked, 'milestone', m.name, 'due', ` + dueDate + `,
		'created', date(x.created_unix, 'unixepoch'), 'updated', date(x.updated_unix, 'unixepoch'),
		'closed', date(nullif(x.closed_unix, 0), 'unixepoch')`,
		"issue x LEFT JOIN user u ON u.id = x.poster_id LEFT JOIN milestone m ON m.id = x.milestone_id" + ofRepo},
	"labelled": {`'repo', r.name, 'number', i."index", 'label', l.name`, "issue_label x JOIN label l ON l.id = x.label_id" + ofIssue},
	"assigned": {`'repo', r.name, 'number', i."index", 'login', u.name`, "issue_assignees x JOIN user u ON u.id = x.assignee_id" + ofIssue},
	"comments": {`'repo', r.name, 'number', i."index", 'login', u.name, 'body', trim(x.content), 'day', date(x.created_unix, 'unixepoch')`,
		"comment x JOIN user u ON u.id = x.poster_id" + ofIssue + " WHERE x.type = 0"},
	"times": {`'repo', r.name, 'number', i."index", 'login', u.name, 'seconds', x.time, 'day', date(x.created_unix, 'unixepoch')`,
		"tracked_time x JOIN user u ON u.id = x.user_id" + ofIssue + " WHERE NOT x.deleted"},
	"labels": {"'repo', r.name, 'name', x.name, 'color', lower(x.color), 'description', x.description", "label x" + ofRepo},
	"milestones": {"'repo', r.name, 'title', x.name, 'state', iif(x.is_closed, 'closed', 'open'), 'description', x.content, 'due', " + dueDate,
		"milestone x" + ofRepo},
	"releases": {`'repo', r.name, 'tag', x.tag_name, 'title', x.title, 'body', trim(x.note), 'draft', x.is_draft,
		'prerelease', x.is_prerelease, 'day', date(x.created_unix, 'unixepoch')`, "`release` x" + ofRepo + " WHERE NOT x.is_tag"},
	"repos": {"'name', name, 'description', description, 'archived', is_archived, 'private', is_private", "repository"},
	"others": {"'kind', kind, 'count', n", `(SELECT 'user' AS kind, count(*) AS n FROM user
		UNION SELECT 'team', count(*) FROM team UNION SELECT 'team_user', count(*) FROM team_user
		UNION SELECT 'collaboration', count(*) FROM collaboration UNION SELECT 'review', count(*) FROM review
		UNION SELECT 'reaction', count(*) FROM reaction UNION SELECT 'issue_dependency', count(*) FROM issue_dependency
		UNION SELECT 'issue_pin', count(*) FROM issue_pin UNION SELECT 'webhook', count(*) FROM webhook)`},
}

// mirror copies Gitea's data beside the books, so that one statement can read or
// change both. It is in a transaction that is rolled back, so Skein sees none of it.
func (s *systems) mirror(ctx context.Context, use func(pgx.Tx) error) error {
	return rehearse(ctx, s.books, mirrorTables, func(tx pgx.Tx) error {
		for table, c := range copies {
			var rows string
			query := fmt.Sprintf("SELECT json_group_array(json_object(%s)) FROM %s", c.columns, c.from)
			if err := s.giteaDB.QueryRowContext(ctx, query).Scan(&rows); err != nil {
				return fmt.Errorf("reading Gitea's %s: %w", table, err)
			}
			if _, err := tx.Exec(ctx, fmt.Sprintf("INSERT INTO %[1]s SELECT * FROM json_populate_recordset(NULL::%[1]s, $1); ANALYZE %[1]s", table), rows); err != nil {
				return err
			}
		}
		return use(tx)
	})
}

// A beginner is a connection, or a transaction in which another can nest.
type beginner interface {
	Begin(context.Context) (pgx.Tx, error)
}

// rehearse runs a script and then look, and undoes both.
func rehearse(ctx context.Context, db beginner, script string, look func(pgx.Tx) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, script); err != nil {
		return err
	}
	return look(tx)
}

// tally counts the rows of a query, each as the text of its cells.
func tally(ctx context.Context, tx pgx.Tx, query string) (facts, error) {
	rows, err := tx.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	found := facts{}
	for rows.Next() {
		row := ""
		for _, cell := range rows.RawValues() {
			row += ", " + string(cell)
		}
		found[row[len(", "):]]++
	}
	return found, rows.Err()
}

func (s *systems) facts(ctx context.Context) (state facts, err error) {
	err = s.mirror(ctx, func(tx pgx.Tx) error {
		state, err = tally(ctx, tx, "TABLE facts")
		return err
	})
	return state, err
}

// outcomes returns the rows that answer each question, and what each change changes.
func outcomes(ctx context.Context, tx pgx.Tx, jobs []*job) ([]facts, error) {
	before, err := tally(ctx, tx, "TABLE facts")
	if err != nil {
		return nil, err
	}
	all := make([]facts, len(jobs))
	for i, j := range jobs {
		if j.isQuestion() {
			all[i], err = tally(ctx, tx, j.sql)
		} else {
			err = rehearse(ctx, tx, j.sql, func(tx pgx.Tx) error {
				after, err := tally(ctx, tx, "TABLE facts")
				all[i] = after.minus(before)
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("job %d: %w", j.number, err)
		}
	}
	return all, nil
}

// settle gives each job its truth, and returns the state that they start from. It
// fails if a job has nothing to find or do, or if a change alters another's truth.
func (s *systems) settle(ctx context.Context, jobs []*job) (facts, error) {
	err := s.mirror(ctx, func(tx pgx.Tx) error {
		truths, err := outcomes(ctx, tx, jobs)
		if err != nil {
			return err
		}
		for i, j := range jobs {
			if j.truth = truths[i]; len(j.truth) == 0 {
				return fmt.Errorf("job %d has nothing to find or do", j.number)
			}
		}
		for i, j := range jobs {
			if j.isQuestion() {
				continue
			}
			others := slices.Concat(jobs[:i], jobs[i+1:])
			if err := rehearse(ctx, tx, j.sql, func(tx pgx.Tx) error { return checkUndisturbed(ctx, tx, others) }); err != nil {
				return fmt.Errorf("after job %d: %w", j.number, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.facts(ctx)
}

func checkUndisturbed(ctx context.Context, tx pgx.Tx, jobs []*job) error {
	now, err := outcomes(ctx, tx, jobs)
	for i, outcome := range now {
		if !maps.Equal(outcome, jobs[i].truth) {
			return fmt.Errorf("job %d has another truth", jobs[i].number)
		}
	}
	return err
}
