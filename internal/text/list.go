package text

import "encoding/json"

// List is a JSON list from outside. An item that does not decode as a T is
// skipped, so that one odd item does not spoil the rest.
type List[T any] []T

// UnmarshalJSON fails only for a value that is not a list.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	*l = nil
	for _, raw := range items {
		var item *T
		if json.Unmarshal(raw, &item) == nil && item != nil {
			*l = append(*l, *item)
		}
	}
	return nil
}
