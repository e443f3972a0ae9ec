-- Gitea's API cannot date an issue or a comment in the past, so this gives its
-- database two years of history. SQLite's random() takes no seed; squares modulo a
-- prime stand in for it.
BEGIN IMMEDIATE;

UPDATE issue SET created_unix = unixepoch('2025-01-06 12:00')
  + 86400 * (`index` * 620 / (SELECT max_index FROM issue_index WHERE group_id = repo_id) + id % 3);
UPDATE issue SET closed_unix = created_unix + 86400 * (10 + id * id * 31 % 997 % 50) WHERE is_closed;
UPDATE comment SET (created_unix, updated_unix) = (SELECT created_unix, created_unix FROM issue WHERE id = issue_id);
UPDATE `release` SET created_unix = unixepoch('2025-03-03 12:00') + 86400 * 70 * id;

CREATE TEMP TABLE event AS
SELECT i.id AS issue, n.value AS n, i.created_unix + 86400 * n.value AS at, i.id * i.id * 7919 % 10007 AS per_issue,
  (i.id * 11 + n.value) * (i.id * 11 + n.value) * 613 % 9973 AS per_event
FROM issue i, json_each('[1,2,3,4,5,6,7,8,9]') n WHERE NOT i.is_pull ORDER BY 1, 2;
CREATE TEMP TABLE person AS SELECT id, row_number() OVER (ORDER BY id) - 1 AS n FROM user WHERE type = 0 AND NOT is_admin;

INSERT INTO comment (type, poster_id, issue_id, content, created_unix, updated_unix)
SELECT 0, p.id, issue, json_array('I can reproduce this.', 'It started after the last deployment.', 'The logs show nothing.',
  'A retry works half of the time.', 'Could you share the request?') ->> (per_event % 5), at, at
FROM event e JOIN person p ON p.n = per_event % 11 % 8
WHERE e.n <= per_issue % 4 + CASE WHEN per_issue % 13 = 0 THEN per_issue % 7 ELSE 0 END ORDER BY at, issue;

INSERT INTO tracked_time (issue_id, user_id, created_unix, time, deleted)
SELECT issue, p.id, at, 900 * (1 + per_event % 23), false
FROM event e JOIN person p ON p.n = per_event / 7 % 8 WHERE e.n <= per_issue / 5 % 4 ORDER BY at, issue;

UPDATE issue SET num_comments = (SELECT count(*) FROM comment WHERE issue_id = issue.id AND type = 0),
  updated_unix = max(created_unix, coalesce(closed_unix, 0),
    coalesce((SELECT max(created_unix) FROM comment WHERE issue_id = issue.id), 0));

-- Gitea keeps these counts beside the rows.
UPDATE repository SET (num_issues, num_closed_issues) =
  (SELECT count(*), sum(is_closed) FROM issue WHERE repo_id = repository.id AND NOT is_pull), num_milestones = 3;
UPDATE label SET (num_issues, num_closed_issues) =
  (SELECT count(*), coalesce(sum(is_closed), 0) FROM issue_label JOIN issue i ON i.id = issue_id WHERE label_id = label.id);
UPDATE milestone SET (num_issues, num_closed_issues, completeness) =
  (SELECT count(*), sum(is_closed), 100 * sum(is_closed) / count(*) FROM issue WHERE milestone_id = milestone.id),
  created_unix = unixepoch('2025-01-02'), updated_unix = unixepoch('2025-01-02');

COMMIT;
