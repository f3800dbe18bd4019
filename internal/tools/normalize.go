package tools

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/hookline/hookline/internal/text"
)

// parse reads JSON with no number passing through a float.
func parse(raw []byte) (value any, err error) {
	if err := text.UnmarshalJSON(raw, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// normalize respells a value that has one reading under its schema: models and
// clients send arguments in the nearest type. The rest is left for validation to refuse.
func (a arguments) normalize(s *jsonschema.Schema, value any) any {
	if written, ok := value.(string); ok {
		value = fromString(s, written)
	} else if a.documents[s] {
		document, _ := json.Marshal(value) // it came from JSON
		return string(document)
	}
	list, isList := value.([]any)
	switch {
	case s.Type == "array":
		if !isList {
			list = []any{value}
		}
		for i, item := range list {
			list[i] = a.normalize(s.Items, item)
		}
		return list
	case len(list) == 1 && s.Type != "object":
		return a.normalize(s, list[0])
	}
	switch v := value.(type) {
	case json.Number:
		return fromNumber(s, v)
	case map[string]any:
		for name, given := range v {
			if property := s.Properties[name]; property != nil && absent(property, given, slices.Contains(s.Required, name)) {
				delete(v, name)
			} else if property != nil {
				v[name] = a.normalize(property, given)
			}
		}
	}
	return value
}

// absent recognises how an argument is left out by a caller that must fill in every field.
func absent(s *jsonschema.Schema, value any, required bool) bool {
	written, isString := value.(string)
	written = strings.TrimSpace(written)
	return value == nil || isString && !required && (written == "" || written == "null" && s.Type != "string")
}

func fromString(s *jsonschema.Schema, written string) any {
	trimmed := strings.TrimSpace(written)
	for _, choice := range s.Enum {
		if strings.EqualFold(choice.(string), trimmed) {
			return choice
		}
	}
	if s.Type == "boolean" {
		trimmed = strings.ToLower(trimmed)
	}
	parsed, err := parse([]byte(trimmed))
	_, isList := parsed.([]any)
	switch {
	case s.Type == "array" && !isList:
		parsed = []any{}
		for item := range strings.FieldsFuncSeq(trimmed, func(r rune) bool { return r == ',' }) {
			parsed = append(parsed.([]any), strings.TrimSpace(item))
		}
	case s.Type == "string", err != nil:
		return written
	}
	return parsed
}

// fromNumber spells 50.0 and 5e1 as 50, and gives a string the number's exact digits.
func fromNumber(s *jsonschema.Schema, n json.Number) any {
	_, exponent, _ := strings.Cut(strings.ToLower(n.String()), "e")
	if len(n) > 100 || len(exponent) > 3 { // 1e999999999 would take gigabytes to expand
		return n
	}
	exact, _ := new(big.Rat).SetString(n.String()) // any JSON number parses
	places, _ := exact.FloatPrec()
	digits := exact.FloatString(places)
	if s.Type == "string" && !mayBeRounded(digits) {
		return digits
	}
	if s.Type == "integer" && exact.IsInt() {
		return json.Number(digits)
	}
	return n
}

// mayBeRounded recognises what a client prints for a float that could not hold the
// digits it was given. A float keeps any 15.
func mayBeRounded(digits string) bool {
	f, _ := strconv.ParseFloat(digits, 64)
	significant := strings.Trim(strings.Replace(digits, ".", "", 1), "-0")
	return len(significant) > 15 && strconv.FormatFloat(f, 'f', -1, 64) == digits
}

// validatable copies a value with its numbers as floats, since the validator takes
// a json.Number for a string. Only the validator sees the copy.
func validatable(value any) (copied any) {
	raw, _ := json.Marshal(value) // it came from JSON
	if json.Unmarshal(raw, &copied) != nil {
		return nil // a number beyond any float
	}
	return copied
}
