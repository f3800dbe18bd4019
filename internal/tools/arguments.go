package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/text"
)

// maxArguments bounds the JSON of one call, in bytes.
const maxArguments = 256 << 10

// argumentSchema checks a call's arguments. It words its own errors, one cause
// in one line, because a model has to mend the call from them.
type argumentSchema struct {
	schema    *jsonschema.Schema
	unchecked map[*jsonschema.Schema]bool
}

// decode fills a struct from JSON. Nothing is coerced and no number passes
// through a float. A null counts as absent.
func (a argumentSchema) decode(raw []byte, into any) error {
	if len(raw) > maxArguments {
		return fmt.Errorf("the arguments are %d bytes, over the limit of %d", len(raw), maxArguments)
	}
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	if err := text.UnmarshalJSON(raw, new(json.RawMessage)); err != nil {
		return err
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	value, err := a.check("", a.schema, value)
	if err != nil {
		return err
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

// check returns the value as encoding/json should see it.
func (a argumentSchema) check(path string, s *jsonschema.Schema, value any) (any, error) {
	if a.unchecked[s] {
		return value, nil
	}
	switch v := value.(type) {
	case map[string]any:
		if s.Type == "object" {
			return v, a.checkObject(path, s, v)
		}
	case []any:
		if s.Type == "array" {
			return v, a.checkList(path, s, v)
		}
	case string:
		if s.Type == "string" {
			return v, checkString(path, s, v)
		}
	case json.Number:
		if s.Type == "integer" || s.Type == "number" {
			return checkNumber(path, s, v)
		}
	case bool:
		if s.Type == "boolean" {
			return v, nil
		}
	}
	return nil, fmt.Errorf("%s must be %s, not %s", cmp.Or(path, "the arguments"), typeNames[s.Type], show(value))
}

var typeNames = map[string]string{
	"object":  "a JSON object",
	"array":   "a list",
	"string":  "a string in quotes",
	"integer": "a whole number",
	"number":  "a number",
	"boolean": "true or false",
}

func (a argumentSchema) checkObject(path string, s *jsonschema.Schema, object map[string]any) (err error) {
	if path != "" {
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if s.Properties[name] == nil {
			known := cmp.Or(strings.Join(s.PropertyOrder, ", "), "none")
			return fmt.Errorf("unknown argument %q; expected %s", path+text.Sanitize(name, 40), known)
		}
	}
	for _, name := range s.PropertyOrder {
		if object[name] != nil {
			if object[name], err = a.check(path+name, s.Properties[name], object[name]); err != nil {
				return err
			}
			continue
		}
		if slices.Contains(s.Required, name) {
			return fmt.Errorf("%s%s is required", path, name)
		}
		delete(object, name)
	}
	return nil
}

func (a argumentSchema) checkList(path string, s *jsonschema.Schema, list []any) (err error) {
	if allowed := outside(float64(len(list)), asFloat(s.MinItems), asFloat(s.MaxItems)); allowed != "" {
		return fmt.Errorf("%s must have %s items, not %d", path, allowed, len(list))
	}
	for i, item := range list {
		if list[i], err = a.check(fmt.Sprintf("%s[%d]", path, i), s.Items, item); err != nil {
			return err
		}
	}
	return nil
}

func checkString(path string, s *jsonschema.Schema, v string) error {
	length := utf8.RuneCountInString(v)
	if allowed := outside(float64(length), asFloat(s.MinLength), asFloat(s.MaxLength)); allowed != "" {
		return fmt.Errorf("%s must have %s characters, not %d", path, allowed, length)
	}
	if s.Enum != nil && !slices.Contains(s.Enum, any(v)) {
		allowed, _ := json.Marshal(s.Enum) // strings always encode
		return fmt.Errorf("%s must be one of %s, not %s", path, allowed, show(v))
	}
	return nil
}

// checkNumber also respells 50.0 and 5e1 as 50: JSON Schema counts them as
// integers, and some model APIs write every number so.
func checkNumber(path string, s *jsonschema.Schema, v json.Number) (json.Number, error) {
	_, exponent, _ := strings.Cut(strings.ToLower(v.String()), "e")
	if len(v) > 100 || len(exponent) > 3 { // 1e999999999 would take gigabytes to expand
		return "", fmt.Errorf("%s is out of range: %s", path, show(v))
	}
	exact, _ := new(big.Rat).SetString(v.String()) // any JSON number parses
	if s.Type == "integer" {
		if !exact.IsInt() {
			return "", fmt.Errorf("%s must be a whole number, not %s", path, show(v))
		}
		v = json.Number(exact.Num().String())
	}
	approximate, _ := exact.Float64()
	if allowed := outside(approximate, s.Minimum, s.Maximum); allowed != "" {
		return "", fmt.Errorf("%s must be %s, not %s", path, allowed, show(v))
	}
	return v, nil
}

// outside words the range that n misses, or is empty.
func outside(n float64, low, high *float64) string {
	switch {
	case (low == nil || n >= *low) && (high == nil || n <= *high):
		return ""
	case high == nil:
		return fmt.Sprintf("at least %.0f", *low)
	case low == nil:
		return fmt.Sprintf("at most %.0f", *high)
	}
	return fmt.Sprintf("from %.0f to %.0f", *low, *high)
}

func show(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("the string %q", text.Sanitize(v, 40))
	}
	return text.Sanitize(fmt.Sprint(value), 40)
}
