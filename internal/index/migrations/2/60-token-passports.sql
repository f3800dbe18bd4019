CREATE TABLE token_passports (
  address  TEXT PRIMARY KEY,
  time     INTEGER NOT NULL,
  document TEXT NOT NULL
) STRICT;
