package store

import "context"

// CountTokens counts the tokens that have been read, and so checked for being a Stock Token.
func (s *Store) CountTokens(ctx context.Context) (int64, error) {
	n, _, err := first(list(ctx, s, column[int64], `SELECT count(*) FROM tokens WHERE symbol IS NOT NULL`))
	return n, err
}
