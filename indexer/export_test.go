package indexer

// ListPoolsBy sets how many v3 pools one filter names.
func (x *Indexer) ListPoolsBy(n int) { x.lists.perFilter = n }
