package store

import (
	"context"
	"fmt"
)

// QuickCheck reads every page of the file, and returns the first damage that it
// finds. It does not compare tables with their indexes, nor with the chain.
func (s *Store) QuickCheck(ctx context.Context) error {
	verdict, _, err := first(list(ctx, s, column[string], `PRAGMA quick_check(1)`))
	if err == nil && verdict != "ok" {
		return fmt.Errorf("the index is damaged: %s", verdict)
	}
	return err
}
