-- What only PostgreSQL has.
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE stage AS ENUM ('to do', 'done!');
CREATE TYPE pair AS (x integer, label text);
CREATE DOMAIN positive AS integer CONSTRAINT above_zero CHECK (VALUE > 0);
CREATE DOMAIN temper AS mood;
CREATE TABLE kinds (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  big bigint, exact numeric, real4 real, real8 double precision, code char(3), bits bit(3),
  uid uuid, at timestamptz, clock time, span interval, host inet, spot point, page xml, during int4range,
  bytes bytea, chunks bytea[], doc json, docb jsonb, tags text[], grid integer[][],
  mood mood, moods mood[], stage stage, pair pair, pairs pair[], amount positive, temper temper,
  twice bigint GENERATED ALWAYS AS (amount * 2) STORED
);
COMMENT ON TABLE kinds IS 'One of everything';
COMMENT ON COLUMN kinds.big IS 'Past 53 bits';
INSERT INTO kinds (exact, real8) VALUES ('NaN', '-Infinity');

CREATE TABLE events (id integer, day date, book_id integer REFERENCES books ON DELETE CASCADE, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE events_2030 PARTITION OF events FOR VALUES FROM ('2030-01-01') TO ('2031-01-01');
INSERT INTO events VALUES (1, '2030-02-03', 1);
CREATE MATERIALIZED VIEW totals AS SELECT author_id, count(*) AS books FROM books GROUP BY 1;
CREATE VIEW misread AS SELECT password::integer AS pin FROM authors;
CREATE VIEW settings AS SELECT current_setting('transaction_read_only') AS read_only, current_setting('statement_timeout') AS timeout;

CREATE SCHEMA shop;
COMMENT ON SCHEMA shop IS 'What is sold';
CREATE TABLE shop.books (id integer PRIMARY KEY, book_id integer REFERENCES public.books ON DELETE CASCADE, stock integer);
INSERT INTO shop.books VALUES (1, 2, 40);

CREATE TABLE notes (id serial PRIMARY KEY, owner text NOT NULL DEFAULT current_setting('request.jwt.claims', true)::json ->> 'sub', body text);
INSERT INTO notes (owner, body) VALUES ('ann', 'hers'), ('bo', 'his');
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes TO member USING (owner = current_setting('request.jwt.claims')::json ->> 'sub');
CREATE POLICY every ON notes TO auditor USING (true);
GRANT ALL ON notes, notes_id_seq TO member;
GRANT SELECT ON notes, shop.books TO auditor;
GRANT USAGE ON SCHEMA shop TO auditor;
GRANT SELECT (id, name) ON authors TO clerk;
