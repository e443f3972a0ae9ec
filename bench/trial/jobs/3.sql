-- How many open issues have no assignee in each of api, web and mobile? Answer: repository, count.
SELECT repo, count(*) FROM issues WHERE repo IN ('api', 'web', 'mobile') AND state = 'open'
  AND (repo, number) NOT IN (SELECT repo, number FROM assigned) GROUP BY 1

-- How much did we invoice in 2025 and in 2026? Answer: year, amount.
SELECT extract(year FROM issued_on), sum(total) FROM billed GROUP BY 1

-- In infra, open an issue "Bug bash". On every other open issue there that is labelled bug, comment "Tracked in #99" with the new issue's number in place of 99.
INSERT INTO comments SELECT repo, number, 'Tracked in #31' FROM issues JOIN labelled USING (repo, number) WHERE repo = 'infra' AND state = 'open' AND label = 'bug';
INSERT INTO threads (repo, number, title) VALUES ('infra', 31, 'Bug bash')

-- Who opened issue 42 in api, and how many comments does it have? Answer: login, count.
SELECT author, (SELECT count(*) FROM comments c WHERE (c.repo, c.number) = (i.repo, i.number)) FROM issues i WHERE repo = 'api' AND number = 42

-- Which three customers owe us the most, counting invoices with the status sent? Answer: customer, amount.
SELECT name, sum(total) FROM billed WHERE status = 'sent' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST 3 ROWS WITH TIES

-- Give noor every ticket of an enterprise customer that has no agent and is not solved.
UPDATE tickets SET agent = 'noor' WHERE agent IS NULL AND status <> 'solved' AND customer_id IN (SELECT id FROM customers WHERE plan = 'enterprise')

-- How many hours did eva log in each month from January to June 2026, over all repositories? Leave out months with none. Answer: month, hours.
SELECT to_char(day, 'YYYY-MM'), sum(seconds) / 3600.0 FROM times WHERE login = 'eva' AND day BETWEEN '2026-01-01' AND '2026-06-30' GROUP BY 1

-- Of the invoices issued in 2025 that have been paid, how many days did payment take on average from the day of issue? Answer: days.
SELECT avg(paid_on - issued_on) FROM invoices WHERE status = 'paid' AND issued_on < '2026-01-01'

-- In web, make a milestone "Customer fixes" due 28 February 2027, and move into it every open issue there that is named by a ticket with the status open.
INSERT INTO milestones VALUES ('web', 'Customer fixes', '2027-02-28');
UPDATE issues SET milestone = 'Customer fixes' WHERE (repo, number) IN (SELECT repo, number FROM linked WHERE repo = 'web' AND state = 'open' AND status = 'open')

-- How many of the issues in api's milestone v2.0 are open, and how many closed? Answer: open count, closed count.
SELECT count(*) FILTER (WHERE state = 'open'), count(*) FILTER (WHERE state = 'closed') FROM issues WHERE repo = 'api' AND milestone = 'v2.0'

-- Which open issue is named by the most tickets, in any status? If several tie, give them all. Answer: repository, issue number, count of tickets.
SELECT repo, number, count(*) FROM linked WHERE state = 'open' GROUP BY 1, 2 ORDER BY 3 DESC FETCH FIRST ROW WITH TIES

-- Delete every draft invoice issued in 2025, with its lines.
DELETE FROM invoice_lines USING invoices i WHERE i.id = invoice_id AND status = 'draft' AND issued_on < '2026-01-01';
DELETE FROM invoices WHERE status = 'draft' AND issued_on < '2026-01-01'

-- How much did we invoice each account manager's customers from July to September 2026? Answer: account manager, amount.
SELECT account_manager, sum(total) FROM billed WHERE issued_on BETWEEN '2026-07-01' AND '2026-09-30' GROUP BY 1

-- For each urgent ticket with the status open that names no issue, open an issue in docs titled "Ticket 17: Slow login", with the ticket's own id and subject. Leave the tickets as they are.
INSERT INTO threads (repo, number, title) SELECT 'docs', 100 + id, format('Ticket %s: %s', id, subject) FROM tickets
WHERE priority = 'urgent' AND status = 'open' AND issue_number IS NULL

-- Which issue in web has the most time logged on it? If several tie, give them all. Answer: issue number, hours.
SELECT number, sum(seconds) / 3600.0 FROM times WHERE repo = 'web' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST ROW WITH TIES

-- How many tickets that are not solved name an open issue that is assigned to ann? Answer: count.
SELECT count(*) FROM linked JOIN assigned USING (repo, number) WHERE status <> 'solved' AND state = 'open' AND login = 'ann'

-- In mobile, take the label "bug" off every closed issue that has it, and keep their other labels.
DELETE FROM labelled WHERE label = 'bug' AND (repo, number) IN (SELECT repo, number FROM issues WHERE repo = 'mobile' AND state = 'closed')

-- How many different customers were sold HOS-4 in 2026, and how many units in all? Answer: customers, units.
SELECT count(DISTINCT customer), sum(quantity) FROM sold WHERE sku = 'HOS-4' AND issued_on >= '2026-01-01'

-- Publish a release of api from main with v2.0.0 as its tag and its title and the notes "Second major release.", and open an issue "Announce v2.0.0" in api assigned to bob and due 15 January 2027.
INSERT INTO releases VALUES ('api', 'v2.0.0', 'v2.0.0', 'Second major release.');
INSERT INTO threads (repo, number, title, due) VALUES ('api', 116, 'Announce v2.0.0', '2027-01-15');
INSERT INTO assigned VALUES ('api', 116, 'bob')

-- How many open pull requests does each person have, over all repositories? Leave out people with none. Answer: login, count.
SELECT author, count(*) FROM threads WHERE pull AND state = 'open' GROUP BY 1
