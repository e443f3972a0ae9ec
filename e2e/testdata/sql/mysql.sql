-- The tables of library.sql as MySQL and MariaDB spell them. Their rows come from that file.
CREATE TABLE authors (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, email VARCHAR(99), password TEXT, mentor_id INTEGER,
  CONSTRAINT one_email UNIQUE (email), FOREIGN KEY (mentor_id) REFERENCES authors (id)
);
CREATE TABLE books (
  id INTEGER PRIMARY KEY, author_id INTEGER NOT NULL, title VARCHAR(99) NOT NULL, pages INTEGER, price DECIMAL(6, 2),
  in_print BOOLEAN NOT NULL DEFAULT TRUE, published DATE,
  CONSTRAINT written_by FOREIGN KEY (author_id) REFERENCES authors (id), CONSTRAINT has_pages CHECK (pages > 0)
);
CREATE TABLE editions (
  book_id INTEGER NOT NULL, number INTEGER NOT NULL, note TEXT,
  PRIMARY KEY (book_id, number), FOREIGN KEY (book_id) REFERENCES books (id) ON DELETE CASCADE
);
CREATE TABLE loans (
  id INTEGER PRIMARY KEY, book_id INTEGER, edition INTEGER, lender_id INTEGER, borrower_id INTEGER,
  CONSTRAINT zlent_by FOREIGN KEY (lender_id) REFERENCES authors (id), CONSTRAINT zlent_to FOREIGN KEY (borrower_id) REFERENCES authors (id),
  CONSTRAINT of_edition FOREIGN KEY (book_id, edition) REFERENCES editions (book_id, number)
);
CREATE TABLE visits (page TEXT, seconds INTEGER);
CREATE VIEW long_books AS SELECT title, pages FROM books WHERE pages > 300;
CREATE TABLE "Odd ""Table"".é" (
  "input" INTEGER PRIMARY KEY, "and" TEXT, "limit" INTEGER, "First Name" TEXT, "a""b'; --" TEXT, "名前" TEXT, "true" INTEGER,
  author TEXT, author_id INTEGER, FOREIGN KEY (author_id) REFERENCES authors (id)
);
CREATE TABLE numbers (n INTEGER PRIMARY KEY, third INTEGER NOT NULL, maybe INTEGER);
CREATE VIEW ranked AS SELECT n, third FROM numbers ORDER BY third DESC, n;
CREATE VIEW newest AS SELECT title, pages FROM books ORDER BY id DESC;
CREATE VIEW some_books AS SELECT title FROM (SELECT title FROM books ORDER BY id DESC LIMIT 3) b;
CREATE VIEW endless AS SELECT a.n FROM numbers a, numbers b, numbers c, numbers d WHERE a.n + b.n + c.n + d.n < 0;

-- What only MySQL and MariaDB have.
CREATE TABLE kinds (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  big BIGINT COMMENT 'Past 53 bits', huge BIGINT UNSIGNED, padded INT(6) ZEROFILL, exact DECIMAL(50, 25), whole DECIMAL(65, 0),
  real4 FLOAT, real8 DOUBLE, flag BOOLEAN, bit1 BIT(1), bits BIT(64), born YEAR,
  day DATE, at TIMESTAMP(6) NULL, wall DATETIME(3), clock TIME(2),
  code CHAR(3), western VARCHAR(9) CHARACTER SET latin1, wide VARCHAR(9) CHARACTER SET utf16, essay LONGTEXT,
  bytes VARBINARY(9), chunk BLOB, doc JSON, spot POINT,
  mood ENUM('sad', 'glad'), stage ENUM('to do', 'it''s done'), face ENUM('😀', '🙁') COLLATE utf8mb4_bin, tags SET('b', 'a', 'c'),
  amount INT, twice INT AS (amount * 2) VIRTUAL, unseen INT INVISIBLE
) COMMENT 'One of everything';
CREATE TABLE ledger (id INT PRIMARY KEY) ENGINE MyISAM;
