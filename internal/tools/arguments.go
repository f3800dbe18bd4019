package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/text"
)

// maxArguments bounds the JSON of one call, in bytes.
const maxArguments = 256 << 10

// arguments reads the calls of one operation.
type arguments struct {
	describer
	schema   *jsonschema.Schema
	resolved *jsonschema.Resolved
}

func newArguments(t reflect.Type) (a arguments) {
	a.input = true
	a.schema = a.describe(t)
	a.resolved = resolve(a.schema)
	return a
}

func resolve(s *jsonschema.Schema) *jsonschema.Resolved {
	resolved, err := s.Resolve(nil)
	if err != nil {
		panic("tools: " + err.Error())
	}
	return resolved
}

// decode normalises a call's JSON, validates it, and fills a struct.
func (a arguments) decode(raw []byte, into any) error {
	if len(raw) > maxArguments {
		return fmt.Errorf("the arguments are %d bytes, over the limit of %d", len(raw), maxArguments)
	}
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	value, err := parse(raw)
	if err != nil {
		return err
	}
	if value = a.normalize(a.schema, value); a.resolved.Validate(validatable(value)) != nil {
		return a.explain(value)
	}
	if raw, err = json.Marshal(value); err != nil {
		return err
	}
	err = json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is out of range: %s", wrong.Field, text.Sanitize(wrong.Value, 60))
	}
	return err
}

// explain names one cause in one line, because a model has to mend the call from it.
func (a arguments) explain(value any) error {
	given, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("the arguments must be a JSON object, not %s", show(value))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		s := a.schema.Properties[name]
		if s == nil {
			return fmt.Errorf("unknown argument %q; expected %s", text.Sanitize(name, 40), cmp.Or(strings.Join(a.schema.PropertyOrder, ", "), "none"))
		}
		items, _ := given[name].([]any)
		for i, item := range items {
			if s.Items != nil && resolve(s.Items).Validate(validatable(item)) != nil {
				return fmt.Errorf("%s[%d] must be %s, not %s", name, i, expected(s.Items), show(item))
			}
		}
		if resolve(s).Validate(validatable(given[name])) != nil {
			return fmt.Errorf("%s must be %s, not %s", name, expected(s), show(given[name]))
		}
	}
	missing := slices.DeleteFunc(slices.Clone(a.schema.Required), func(name string) bool { return given[name] != nil })
	return fmt.Errorf("%s is required", missing[0])
}

func expected(s *jsonschema.Schema) string {
	if s.Enum != nil {
		return "one of " + show(s.Enum)
	}
	return map[string]string{
		"object": "a JSON object", "boolean": "true or false",
		"array":   "a list" + span(" of", s.MinItems, s.MaxItems, " items"),
		"string":  "a string in quotes" + span(" of", s.MinLength, s.MaxLength, " characters"),
		"integer": "a whole number" + span("", s.Minimum, s.Maximum, ""),
		"number":  "a number" + span("", s.Minimum, s.Maximum, ""),
	}[s.Type]
}

func span[N int | float64](before string, low, high *N, unit string) string {
	switch {
	case low != nil && high != nil:
		return fmt.Sprintf("%s from %d to %d%s", before, int(*low), int(*high), unit)
	case low != nil:
		return fmt.Sprintf(" of at least %d%s", int(*low), unit)
	case high != nil:
		return fmt.Sprintf(" of at most %d%s", int(*high), unit)
	}
	return ""
}

func show(value any) string {
	shown, _ := json.Marshal(value) // it came from JSON
	return text.Sanitize(string(shown), 80)
}
