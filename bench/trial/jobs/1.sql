-- How many open bugs (issues labelled bug) does each repository have? Answer: repository, count.
SELECT repo, count(*) FROM issues JOIN labelled USING (repo, number) WHERE state = 'open' AND label = 'bug' GROUP BY 1

-- How much did we invoice in each month from January to June 2026? Answer: month, amount.
SELECT to_char(issued_on, 'YYYY-MM'), sum(total) FROM billed WHERE issued_on BETWEEN '2026-01-01' AND '2026-06-30' GROUP BY 1

-- In docs, start a milestone "Handbook" due 31 March 2027 and a label "writing" in #22aa66. Open an issue "Draft the onboarding chapter" with both, assigned to cho, and log 30 minutes on it as yourself.
INSERT INTO milestones VALUES ('docs', 'Handbook', '2027-03-31');
INSERT INTO labels VALUES ('docs', 'writing', '#22aa66');
INSERT INTO threads (repo, number, title, milestone) VALUES ('docs', 26, 'Draft the onboarding chapter', 'Handbook');
INSERT INTO labelled VALUES ('docs', 26, 'writing');
INSERT INTO assigned VALUES ('docs', 26, 'cho');
INSERT INTO times VALUES ('docs', 26, 1800)

-- Who is invoice INV-1742 for, what is its total and when was it due? Answer: customer, total, date as 2025-03-31.
SELECT name, total, due_on FROM invoices JOIN customers c ON c.id = customer_id WHERE number = 'INV-1742'

-- How many hours has each person logged on the api repository? Answer: login, hours.
SELECT login, sum(seconds) / 3600.0 FROM times WHERE repo = 'api' GROUP BY 1

-- Mark as overdue every invoice that is still "sent" and was due before 1 July 2026.
UPDATE invoices SET status = 'overdue' WHERE status = 'sent' AND due_on < '2026-07-01'

-- Which five customers did we invoice the most in 2025? Answer: customer, amount.
SELECT name, sum(total) FROM billed WHERE issued_on < '2026-01-01' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST 5 ROWS WITH TIES

-- How many tickets with the status open name an issue in web that has already been closed? Answer: count.
SELECT count(*) FROM linked WHERE status = 'open' AND repo = 'web' AND state = 'closed'

-- In web, move every open issue of the milestone v1.5 to v2.0, then close the milestone v1.5.
UPDATE issues SET milestone = 'v2.0' WHERE repo = 'web' AND state = 'open' AND milestone = 'v1.5';
UPDATE milestones SET state = 'closed' WHERE repo = 'web' AND title = 'v1.5'

-- What is the average rating of each support agent's tickets? Leave out tickets with no agent or no rating. Answer: agent, average.
SELECT agent, avg(rating) FROM tickets WHERE agent IS NOT NULL GROUP BY 1

-- Which three people have opened the most issues, open or closed, over all repositories? Answer: login, count.
SELECT author, count(*) FROM issues GROUP BY 1 ORDER BY 2 DESC FETCH FIRST 3 ROWS WITH TIES

-- Put the existing label "customer" on every open issue in api that is named by a high or urgent ticket that is not solved yet.
INSERT INTO labelled SELECT DISTINCT repo, number, 'customer' FROM linked
WHERE repo = 'api' AND state = 'open' AND priority IN ('high', 'urgent') AND status <> 'solved'

-- Which three products sold the most units in 2026? Answer: SKU, units.
SELECT sku, sum(quantity) FROM sold WHERE issued_on >= '2026-01-01' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST 3 ROWS WITH TIES

-- Add the customer Maple Robotics (Canada, team plan, account manager lucy) with a draft invoice INV-3001, issued 4 January 2027 and due 3 February 2027, with a total of 1450.00 and two lines: 4 of LIC-3 at 250.00 and 1 of TRA-2 at 450.00.
INSERT INTO customers (name, country, plan, account_manager) VALUES ('Maple Robotics', 'Canada', 'team', 'lucy');
INSERT INTO invoices (number, customer_id, issued_on, due_on, status, total) VALUES ('INV-3001', currval('customers_id_seq'), '2027-01-04', '2027-02-03', 'draft', 1450);
INSERT INTO invoice_lines (invoice_id, product_id, quantity, unit_price)
SELECT currval('invoices_id_seq'), id, n, each FROM products JOIN (VALUES ('LIC-3', 4, 250), ('TRA-2', 1, 450)) l(sku, n, each) USING (sku)

-- What is the title of the issue that ticket 120 names, and is it open or closed? Answer: title, state.
SELECT title, state FROM linked WHERE id = 120

-- How many pull requests are open over all our repositories? Answer: count.
SELECT count(*) FROM threads WHERE pull AND state = 'open'

-- In legacy, put the existing label "stale" on every open issue that was opened in 2025, and comment "Is this still needed?" on each.
INSERT INTO labelled SELECT repo, number, 'stale' FROM issues WHERE repo = 'legacy' AND state = 'open' AND created < '2026-01-01';
INSERT INTO comments SELECT repo, number, 'Is this still needed?' FROM labelled WHERE repo = 'legacy' AND label = 'stale'

-- How much did we invoice customers of each country in 2026? Answer: country, amount.
SELECT country, sum(total) FROM billed WHERE issued_on >= '2026-01-01' GROUP BY 1

-- Set to solved every pending ticket that names a closed issue in mobile.
UPDATE tickets SET status = 'solved' WHERE id IN (SELECT id FROM linked WHERE status = 'pending' AND repo = 'mobile' AND state = 'closed')

-- How many hours in all were logged on the issues that Alder Foods' tickets name? Count each issue once. Answer: hours.
SELECT sum(seconds) / 3600.0 FROM times WHERE (repo, number) IN
  (SELECT repo, number FROM linked JOIN customers c ON c.id = customer_id WHERE name = 'Alder Foods')
