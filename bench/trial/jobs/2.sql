-- How many issues were opened in each month from January to June 2026, over all repositories? Answer: month, count.
SELECT to_char(created, 'YYYY-MM'), count(*) FROM issues WHERE created BETWEEN '2026-01-01' AND '2026-06-30' GROUP BY 1

-- How many invoices have the status sent, and how much do they come to? Answer: count, amount.
SELECT count(*), sum(total) FROM invoices WHERE status = 'sent'

-- Gus is leaving the api team. On every open issue in api that is assigned to gus, put hana in his place and keep any other assignee.
DELETE FROM assigned a USING issues i WHERE (a.repo, a.number) = (i.repo, i.number) AND i.repo = 'api' AND state = 'open' AND login = 'hana'
  AND (a.repo, a.number, 'gus') IN (TABLE assigned);
UPDATE assigned SET login = 'hana' WHERE login = 'gus' AND (repo, number) IN (SELECT repo, number FROM issues WHERE repo = 'api' AND state = 'open')

-- What is the tag of the latest release of web? Answer: tag.
SELECT tag FROM releases WHERE repo = 'web' ORDER BY day DESC FETCH FIRST ROW WITH TIES

-- What was the average total of what we invoiced in 2026, for the customers of each plan? Answer: plan, average per invoice.
SELECT plan, avg(total) FROM billed WHERE issued_on >= '2026-01-01' GROUP BY 1

-- Alder Bank reports a crash. Open an issue "Crash when rotating the screen" in mobile with the label bug, and add an urgent, open ticket for them with the same words as its subject, opened on 30 December 2026, that names the new issue.
INSERT INTO threads (repo, number, title) VALUES ('mobile', 48, 'Crash when rotating the screen');
INSERT INTO labelled VALUES ('mobile', 48, 'bug');
INSERT INTO tickets (customer_id, subject, priority, opened_on, repository, issue_number)
SELECT id, 'Crash when rotating the screen', 'urgent', '2026-12-30', 'mobile', 48 FROM customers WHERE name = 'Alder Bank'

-- How many hours have been logged in each repository? Answer: repository, hours.
SELECT repo, sum(seconds) / 3600.0 FROM times GROUP BY 1

-- What did we sell in each product category in 2025, as quantity times the unit price on the invoice? Answer: category, amount.
SELECT category, sum(quantity * unit_price) FROM sold WHERE issued_on < '2026-01-01' GROUP BY 1

-- Put on hold every customer who has an invoice that is still "sent" and was due before 1 July 2025.
UPDATE customers SET on_hold = true WHERE id IN (SELECT customer_id FROM invoices WHERE status = 'sent' AND due_on < '2025-07-01')

-- How many open issues in web are assigned to each person? An issue with two assignees counts for both. Leave out people with none. Answer: login, count.
SELECT login, count(*) FROM issues JOIN assigned USING (repo, number) WHERE repo = 'web' AND state = 'open' GROUP BY 1

-- Which urgent tickets that are not solved are waiting on an issue in api that is still open? Answer: one ticket id a row.
SELECT id FROM linked WHERE priority = 'urgent' AND status <> 'solved' AND repo = 'api' AND state = 'open'

-- Close every open issue in legacy that has not been updated since 1 March 2026, with the comment "Closed for inactivity." on each.
INSERT INTO comments SELECT repo, number, 'Closed for inactivity.' FROM issues WHERE repo = 'legacy' AND state = 'open' AND updated < '2026-03-01';
UPDATE issues SET state = 'closed' WHERE repo = 'legacy' AND state = 'open' AND updated < '2026-03-01'

-- In which month did the most money come in, going by the day on which invoices were paid? Answer: month, amount.
SELECT to_char(paid_on, 'YYYY-MM'), sum(total) FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST ROW WITH TIES

-- For each pending ticket that names an open issue in web, comment on that issue "Ticket 17 is waiting on this." with the ticket's own id in place of 17.
INSERT INTO comments SELECT repo, number, format('Ticket %s is waiting on this.', id) FROM linked WHERE status = 'pending' AND repo = 'web' AND state = 'open'

-- Who has written the most comments on issues in api, and how many? Answer: login, count.
SELECT login, count(*) FROM comments WHERE repo = 'api' GROUP BY 1 ORDER BY 2 DESC FETCH FIRST ROW WITH TIES

-- How many different customers have a ticket, in any status, that names an issue labelled security? Answer: count.
SELECT count(DISTINCT customer_id) FROM linked JOIN labelled USING (repo, number) WHERE label = 'security'

-- Make a label "regression" in #cc3300 in every one of our repositories.
INSERT INTO labels SELECT name, 'regression', '#cc3300' FROM repos

-- What plan is Juniper Freight on, and who manages the account? Answer: plan, account manager.
SELECT plan, account_manager FROM customers WHERE name = 'Juniper Freight'

-- Raise the price of every training product by 10%, rounded to the cent. Leave existing invoices alone.
UPDATE products SET price = round(price * 1.1, 2) WHERE category = 'training'

-- How many tickets were opened in 2025 at each priority? Answer: priority, count.
SELECT priority, count(*) FROM tickets WHERE opened_on < '2026-01-01' GROUP BY 1
