package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"

	"github.com/hookline/hookline/internal/text"
)

// vetFields sorts the fields that the format does not know. Other programs add
// descriptive ones, which earn a warning. One that looks like a rule is an
// error: its author believes in a limit that would not be there.
func vetFields(fields map[string]json.RawMessage) (warnings []string, err error) {
	var s fieldSurvey
	s.object("", fields, reflect.TypeFor[Document]())
	return abridge(s.warnings), s.err()
}

type fieldSurvey struct {
	validator
	warnings []string
}

func (s *fieldSurvey) object(path string, fields map[string]json.RawMessage, shape reflect.Type) {
	known := fieldsOf(shape)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if inner, ok := known[name]; ok {
			s.value(path+name, fields[name], inner)
			continue
		}
		shown := path + text.Sanitize(name, 60)
		if meant := misspelling(name, known, fields); meant != "" {
			s.failf("unknown field %q: did you mean %q?", shown, path+meant)
		} else if home := misplaced(name, shape); home != "" {
			s.failf("%q has no effect there: it belongs %s", shown, home)
		} else if name != "$schema" {
			s.warnings = append(s.warnings, fmt.Sprintf("unknown field %q is ignored", shown))
		}
	}
}

// value descends into objects and lists. A value of the wrong type is left to
// the decoder, which can name its line.
func (s *fieldSurvey) value(path string, raw json.RawMessage, shape reflect.Type) {
	switch shape.Kind() {
	case reflect.Pointer:
		s.value(path, raw, shape.Elem())
	case reflect.Struct:
		var fields map[string]json.RawMessage
		if json.Unmarshal(raw, &fields) == nil {
			s.object(path+".", fields, shape)
		}
	case reflect.Slice:
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) == nil {
			for i, item := range items {
				s.value(fmt.Sprintf("%s[%d]", path, i), item, shape.Elem())
			}
		}
	}
}

func fieldsOf(shape reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	for field := range shape.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known[name] = field.Type
	}
	return known
}

// labels limit nothing, so a field that resembles one is harmless.
var labels = []string{"name", "symbol", "label"}

// synonyms are what people write, for an optional rule, from memory.
var synonyms = map[string]string{
	"allowedhooks": "allowHooks", "hookallowlist": "allowHooks", "hookwhitelist": "allowHooks",
	"deniedhooks": "denyHooks", "blockhooks": "denyHooks", "blockedhooks": "denyHooks",
	"hookdenylist": "denyHooks", "hookblacklist": "denyHooks", "hookblocklist": "denyHooks",
	"allowstocktokens": "allowVerifiedStockTokens", "allowedrecipients": "recipients",
}

// misspelling returns the known field that name was probably meant to be.
func misspelling(name string, known map[string]reflect.Type, given map[string]json.RawMessage) string {
	written := letters(name)
	if meant := synonyms[written]; known[meant] != nil {
		return meant
	}
	best, fewest := "", 3
	for _, field := range slices.Sorted(maps.Keys(known)) {
		if slices.Contains(labels, field) {
			continue
		}
		want := letters(field)
		if _, present := given[field]; !present && withoutUnit(written) == withoutUnit(want) {
			return field
		}
		allowed := 2
		if len(want) < 8 { // two edits turn a short word into another: chainId, chain
			allowed = 1
		}
		if len(written) > len(want)+allowed {
			continue
		}
		if n := edlib.OSADamerauLevenshteinDistance(written, want); n <= allowed && n < fewest {
			best, fewest = field, n
		}
	}
	return best
}

// misplaced says where a rule belongs that stands in the wrong object.
func misplaced(name string, shape reflect.Type) string {
	top, payments := reflect.TypeFor[Document](), reflect.TypeFor[PaymentsDocument]()
	switch {
	case slices.Contains(labels, name), name == "chainId":
		return ""
	case shape != top && fieldsOf(top)[name] != nil:
		return "at the top level"
	case shape != payments && fieldsOf(payments)[name] != nil:
		return `under "payments"`
	}
	return ""
}

// letters drops case and punctuation: per_trade_usd reads as perTradeUsd.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, s)
}

func withoutUnit(s string) string {
	for _, unit := range []string{"usdg", "usd", "bps", "pct", "percent"} {
		if stem, ok := strings.CutSuffix(s, unit); ok && len(stem) > len("fee") {
			return stem
		}
	}
	return s
}
