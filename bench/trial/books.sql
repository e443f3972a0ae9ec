CREATE TABLE customers (
  id serial PRIMARY KEY, name text NOT NULL UNIQUE, country text NOT NULL,
  plan text NOT NULL CHECK (plan IN ('starter', 'team', 'enterprise')),
  account_manager text, on_hold boolean NOT NULL DEFAULT false);
CREATE TABLE products (
  id serial PRIMARY KEY, sku text NOT NULL UNIQUE, name text NOT NULL, category text NOT NULL,
  price numeric(10,2) NOT NULL, active boolean NOT NULL DEFAULT true);
CREATE TABLE invoices (
  id serial PRIMARY KEY, number text NOT NULL UNIQUE, customer_id int NOT NULL REFERENCES customers,
  issued_on date NOT NULL, due_on date NOT NULL, paid_on date,
  status text NOT NULL CHECK (status IN ('draft', 'sent', 'overdue', 'paid', 'void')),
  total numeric(12,2) NOT NULL DEFAULT 0);
CREATE TABLE invoice_lines (
  id serial PRIMARY KEY, invoice_id int NOT NULL REFERENCES invoices, product_id int NOT NULL REFERENCES products,
  quantity int NOT NULL, unit_price numeric(10,2) NOT NULL);
CREATE TABLE tickets (
  id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, subject text NOT NULL,
  status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'pending', 'solved')),
  priority text NOT NULL DEFAULT 'normal' CHECK (priority IN ('low', 'normal', 'high', 'urgent')),
  agent text, opened_on date NOT NULL, rating int, repository text, issue_number int);

SELECT setseed(0.17);
CREATE FUNCTION pg_temp.one(VARIADIC choices text[]) RETURNS text VOLATILE LANGUAGE sql
  AS 'SELECT choices[random(1, cardinality(choices))]';

INSERT INTO customers (name, country, plan, account_manager)
SELECT a || ' ' || b, pg_temp.one('Germany', 'Germany', 'France', 'Spain', 'Canada', 'Japan', 'Brazil'),
  pg_temp.one('starter', 'starter', 'team', 'team', 'enterprise'), pg_temp.one('ines', 'jon', 'kemal', 'lucy')
FROM unnest('{Alder,Birch,Cedar,Delta,Ember,Fjord,Granite,Harbor,Iris,Juniper,Kestrel,Lumen}'::text[]) a,
  unnest('{Labs,Foods,Freight,Health,Media,Bank,Energy,Retail,Travel,Works}'::text[]) b ORDER BY a, b;

INSERT INTO products (sku, name, category, price)
SELECT upper(left(c, 3)) || '-' || n, initcap(c) || ' ' || tier, c, random(20.00, 600.00)
FROM unnest('{licence,hosting,support,training,hardware}'::text[]) c,
  unnest('{Mini,Basic,Plus,Pro,Max,Ultra}'::text[]) WITH ORDINALITY t(tier, n) ORDER BY c, n;

INSERT INTO invoices (number, customer_id, issued_on, due_on, status)
SELECT 'INV-' || 1000 + n, least(random(1, 120), random(1, 200)), day, day + 30,
  CASE WHEN random() < 0.84 THEN 'paid' ELSE pg_temp.one('sent', 'sent', 'sent', 'sent', 'void', 'draft') END
FROM generate_series(1, 1200) n, LATERAL (SELECT date '2025-01-01' + (715 * (n / 1200.0) ^ 0.9)::int - 1 AS day) d;
UPDATE invoices SET paid_on = least(issued_on + random(2, 50), '2026-12-20') WHERE status = 'paid';

INSERT INTO invoice_lines (invoice_id, product_id, quantity, unit_price)
SELECT invoice, product, quantity, price
FROM (SELECT i AS invoice, n, random(1, 30) AS product, random(1, 12) AS quantity
  FROM generate_series(1, 1200) i, generate_series(1, 1 + i * i % 101 % 4) n) l
JOIN products p ON p.id = product ORDER BY invoice, n;
UPDATE invoices i SET total = (SELECT sum(quantity * unit_price) FROM invoice_lines WHERE invoice_id = i.id);

INSERT INTO tickets (customer_id, subject, status, priority, agent, opened_on, repository)
SELECT least(random(1, 120), random(1, 200)),
  pg_temp.one('Trouble with', 'Question about', 'Error in', 'Slow') || ' ' || pg_temp.one('login', 'search', 'export', 'checkout', 'upload', 'sync'),
  pg_temp.one('open', 'open', 'pending', 'solved', 'solved', 'solved'), pg_temp.one('low', 'normal', 'normal', 'high', 'urgent'),
  pg_temp.one('mia', 'mia', 'noor', 'omar', 'pia', NULL), date '2025-01-10' + n * 7 / 4, pg_temp.one('api', 'api', 'web', 'mobile', NULL)
FROM generate_series(1, 400) n;
UPDATE tickets SET rating = CASE status WHEN 'solved' THEN greatest(random(1, 5), random(1, 4)) END,
  issue_number = random(1, CASE repository WHEN 'api' THEN 110 WHEN 'web' THEN 70 WHEN 'mobile' THEN 45 END);
ANALYZE;
