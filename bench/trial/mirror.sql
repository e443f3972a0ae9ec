-- The tables that hold a copy of Gitea's. Their defaults are what Gitea gives a new item.
CREATE TEMP TABLE threads (repo text, number int, title text, body text DEFAULT '', author text DEFAULT 'tester',
  state text DEFAULT 'open', pull boolean DEFAULT false, locked boolean DEFAULT false, milestone text, due date,
  created date DEFAULT now(), updated date DEFAULT now(), closed date);
CREATE TEMP VIEW issues AS SELECT * FROM threads WHERE NOT pull;
CREATE TEMP TABLE labelled (repo text, number int, label text);
CREATE TEMP TABLE assigned (repo text, number int, login text);
CREATE TEMP TABLE comments (repo text, number int, body text, login text DEFAULT 'tester', day date DEFAULT now());
CREATE TEMP TABLE times (repo text, number int, seconds int, login text DEFAULT 'tester', day date DEFAULT now());
CREATE TEMP TABLE labels (repo text, name text, color text, description text DEFAULT '');
CREATE TEMP TABLE milestones (repo text, title text, due date, state text DEFAULT 'open', description text DEFAULT '');
CREATE TEMP TABLE releases (repo text, tag text, title text, body text DEFAULT '', draft boolean DEFAULT false,
  prerelease boolean DEFAULT false, day date DEFAULT now());
CREATE TEMP TABLE repos (name text, description text, archived boolean DEFAULT false, private boolean DEFAULT false);
CREATE TEMP TABLE others (kind text, count int);

-- A fact is a row, with names in place of the ids and numbers that depend on the order of writes.
CREATE TEMP VIEW facts AS
SELECT 'issue ' || (to_jsonb(x) - '{number,created,updated,closed}'::text[])::text AS fact FROM threads x
UNION ALL SELECT format('label %s on %s "%s"', label, repo, title) FROM labelled JOIN threads USING (repo, number)
UNION ALL SELECT format('assignee %s on %s "%s"', login, repo, title) FROM assigned JOIN threads USING (repo, number)
UNION ALL SELECT format('comment "%s" by %s on %s "%s"', c.body, login, repo, title) FROM comments c JOIN threads USING (repo, number)
UNION ALL SELECT format('%s seconds by %s on %s "%s"', seconds, login, repo, title) FROM times JOIN threads USING (repo, number)
UNION ALL SELECT 'label ' || to_jsonb(x)::text FROM labels x
UNION ALL SELECT 'milestone ' || to_jsonb(x)::text FROM milestones x
UNION ALL SELECT 'release ' || (to_jsonb(x) - 'day')::text FROM releases x
UNION ALL SELECT 'repository ' || to_jsonb(x)::text FROM repos x
UNION ALL SELECT format('%s rows of %s', count, kind) FROM others
UNION ALL SELECT 'customer ' || (to_jsonb(x) - 'id')::text FROM customers x
UNION ALL SELECT 'product ' || (to_jsonb(x) - 'id')::text FROM products x
UNION ALL SELECT concat_ws(' ', 'invoice', number, name, issued_on, due_on, status, total, paid_on)
  FROM invoices JOIN customers c ON c.id = customer_id
UNION ALL SELECT concat_ws(' ', 'line', number, sku, quantity, unit_price)
  FROM invoice_lines JOIN invoices i ON i.id = invoice_id JOIN products p ON p.id = product_id
UNION ALL SELECT 'ticket ' || ROW(CASE WHEN x.id <= 400 THEN x.id END, name, subject, status, priority, agent, opened_on, rating,
    repository, coalesce(title, issue_number::text))::text
  FROM tickets x JOIN customers c ON c.id = customer_id LEFT JOIN threads ON (repo, number) = (repository, issue_number);

-- linked has each ticket that names an issue, with that issue.
CREATE TEMP VIEW linked AS SELECT * FROM tickets JOIN issues ON (repo, number) = (repository, issue_number);
-- billed has the invoices that count as invoiced, with their customers.
CREATE TEMP VIEW billed AS SELECT i.*, name, country, plan, account_manager
  FROM invoices i JOIN customers c ON c.id = customer_id WHERE status NOT IN ('draft', 'void');
CREATE TEMP VIEW sold AS SELECT b.number, b.name AS customer, issued_on, sku, category, quantity, unit_price
  FROM invoice_lines JOIN billed b ON b.id = invoice_id JOIN products p ON p.id = product_id;
