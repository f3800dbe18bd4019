package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
)

// UnmarshalJSON is json.Unmarshal for documents that people edit. Its errors
// name the line and column, and it refuses a key given twice in one object,
// where the standard decoder would let the last one win in silence.
func UnmarshalJSON(data []byte, v any) error { return unmarshal(data, v, true) }

// UnmarshalOuterJSON is UnmarshalJSON for a document whose items the caller
// decodes one at a time. It leaves the keys inside those items unchecked.
func UnmarshalOuterJSON(data []byte, v any) error { return unmarshal(data, v, false) }

func unmarshal(data []byte, v any, deep bool) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("empty, expected JSON")
	}
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s: not valid JSON: %s%s", position(data, syntax.Offset), Sanitize(syntax.Error(), 120), habit(data, syntax.Offset))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := "the document"
		if wrong.Field != "" {
			field = Sanitize(wrong.Field, 60)
		}
		return fmt.Errorf("%s: %s must be %s, not %s",
			position(data, wrong.Offset), field, describe(wrong.Type), Sanitize(wrong.Value, 40))
	}
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return refuseRepeatedKeys(decoder, data, deep)
}

// habit names what other formats allow, if that is where the JSON broke.
func habit(data []byte, offset int64) string {
	at := min(max(offset, 1), int64(len(data))) - 1
	switch data[at] {
	case '/', '#':
		return "; JSON has no comments"
	case '}', ']':
		if bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")) {
			return "; remove the comma before it"
		}
	}
	return ""
}

// refuseRepeatedKeys walks one value. It ignores letter case, as json.Unmarshal
// does when it matches keys to fields.
func refuseRepeatedKeys(decoder *json.Decoder, data []byte, deep bool) error {
	token, err := decoder.Token()
	opener, nested := token.(json.Delim)
	if err != nil || !nested {
		return err
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opener == '{' {
			if token, err = decoder.Token(); err != nil {
				return err
			}
			key, _ := token.(string)
			folded := strings.ToLower(strings.ToUpper(key))
			if seen[folded] {
				return fmt.Errorf("%s: %q is given twice", position(data, decoder.InputOffset()), Sanitize(key, 60))
			}
			seen[folded] = true
		}
		if deep {
			err = refuseRepeatedKeys(decoder, data, deep)
		} else {
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

// position names the place of the last byte that a decoder has read.
func position(data []byte, offset int64) string {
	before := data[:max(0, min(offset, int64(len(data)))-1)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func describe(t reflect.Type) string {
	value := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return describe(t.Elem())
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Struct, kind == reflect.Map:
		return "an object"
	case t == reflect.TypeFor[json.Number](), value.CanFloat():
		return "a number"
	case value.CanInt(), value.CanUint():
		return "a whole number in range"
	}
	return "a string"
}
