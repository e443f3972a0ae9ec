-- The tables that both databases have.
CREATE TABLE authors (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT CONSTRAINT one_email UNIQUE,
  password TEXT,
  mentor_id INTEGER REFERENCES authors (id)
);
CREATE TABLE books (
  id INTEGER PRIMARY KEY,
  author_id INTEGER NOT NULL CONSTRAINT written_by REFERENCES authors,
  title TEXT NOT NULL,
  pages INTEGER CONSTRAINT has_pages CHECK (pages > 0),
  price NUMERIC,
  in_print BOOLEAN NOT NULL DEFAULT TRUE,
  published DATE
);
CREATE INDEX books_author ON books (author_id);
CREATE TABLE editions (
  book_id INTEGER NOT NULL REFERENCES books ON DELETE CASCADE,
  number INTEGER NOT NULL,
  note TEXT,
  PRIMARY KEY (book_id, number)
);
CREATE TABLE loans (
  id INTEGER PRIMARY KEY,
  book_id INTEGER,
  edition INTEGER,
  lender_id INTEGER REFERENCES authors,
  borrower_id INTEGER REFERENCES authors,
  CONSTRAINT of_edition FOREIGN KEY (book_id, edition) REFERENCES editions (book_id, number) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE visits (page TEXT, seconds INTEGER);
CREATE VIEW long_books AS SELECT title, pages FROM books WHERE pages > 300;
CREATE TABLE "Odd ""Table"".é" (
  "input" INTEGER PRIMARY KEY,
  "and" TEXT,
  "limit" INTEGER,
  "First Name" TEXT,
  "a""b'; --" TEXT,
  "名前" TEXT,
  "true" INTEGER,
  author TEXT,
  author_id INTEGER REFERENCES authors
);
CREATE TABLE numbers (n INTEGER PRIMARY KEY, third INTEGER NOT NULL, maybe INTEGER);
CREATE VIEW ranked AS SELECT n, third FROM numbers ORDER BY third DESC;
CREATE VIEW newest AS SELECT title, pages FROM books ORDER BY id DESC;
CREATE VIEW some_books AS SELECT title FROM (SELECT title FROM books ORDER BY id DESC LIMIT 3) b;
CREATE VIEW endless AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT n FROM c WHERE n < 0;

INSERT INTO authors VALUES
  (1, 'Ursula', 'u@example.com', 'hunter-one', NULL), (2, 'Octavia', 'o@example.com', 'hunter-two', 1),
  (3, 'Iain', NULL, 'hunter-three', 1), (4, 'O''Brien "%_\', NULL, NULL, 2);
INSERT INTO books VALUES
  (1, 1, 'Earthsea', 200, 7.5, TRUE, '1968-11-01'), (2, 1, 'The Dispossessed', 340, 9.25, TRUE, '1974-05-01'),
  (3, 1, 'Lavinia', 280, 12, FALSE, '2008-04-21'), (4, 2, 'Kindred', 264, 8, TRUE, '1979-06-01'),
  (5, 2, 'Dawn', NULL, NULL, FALSE, NULL), (6, 3, 'Excession', 451, 10.5, TRUE, '1996-06-13');
INSERT INTO editions VALUES (1, 1, 'first'), (1, 2, 'revised'), (2, 1, NULL), (4, 1, 'first');
INSERT INTO loans VALUES (1, 1, 2, 1, 2), (2, 4, 1, 2, 1), (3, NULL, NULL, 1, 3);
INSERT INTO visits VALUES ('b', 2), ('a', 1), ('b', 2), ('c', NULL);
INSERT INTO "Odd ""Table"".é" VALUES (1, 'x', 5, 'Ann', 'q', '花', 0, 'text', 2), (2, 'y', 6, 'Bo', 'r', '月', 0, NULL, NULL);
INSERT INTO numbers WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 2500) SELECT n, n % 3, NULLIF(n % 5, 0) FROM c;
