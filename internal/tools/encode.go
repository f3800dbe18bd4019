package tools

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/hookline/hookline/internal/text"
)

var encodeOptions = jsonv2.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true), jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true),
	jsonv2.WithMarshalers(jsonv2.MarshalFunc(func(n json.Number) ([]byte, error) { return json.Marshal(n) })),
)

// encode writes compact JSON in which a nil slice or map is empty, as its schema
// promises, and never null. It escapes characters that a model would read and its
// user would not see.
func encode(v any) ([]byte, error) {
	body, err := jsonv2.Marshal(v, encodeOptions)
	return text.SanitizeJSON(body), err
}

// joinObjects encodes an object of strings, followed by the fields of an encoded one.
func joinObjects(first any, rest []byte) []byte {
	body, _ := encode(first) // strings always encode
	if !json.Valid(rest) || rest[0] != '{' || len(rest) == len("{}") {
		return body
	}
	body[len(body)-1] = ','
	return append(body, rest[1:]...)
}
