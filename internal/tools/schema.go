package tools

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// selfDescribed is a type with JSON methods of its own. As a string argument it
// also takes a document, as that document's text.
type selfDescribed interface{ JSONSchema() *jsonschema.Schema }

// describer narrows the schemas that the library infers to what clients accept:
// they reject its type lists for pointers and slices, and "true" for an interface.
//
// A field is required unless it is omitempty or omitzero. Its tags add to its schema:
//
//	jsonschema:"text"  the description
//	enum:"a,b"         the strings allowed
//	min:"1" max:"30"   bounds on a number, a string's length or a list's
type describer struct {
	input     bool
	documents map[*jsonschema.Schema]bool // of the selfDescribed types
}

func (d *describer) describe(t reflect.Type) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic("tools: " + err.Error())
	}
	d.documents = map[*jsonschema.Schema]bool{}
	if d.narrow(s, t); s.Type != "object" {
		panic(fmt.Sprintf("tools: %s must be a struct", t))
	}
	return s
}

func (d *describer) narrow(s *jsonschema.Schema, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s.Types != nil {
		s.Type, s.Types = s.Types[1], nil // the first is "null"
	}
	s.Minimum, s.Maximum = nil, nil // of the Go type, which decoding enforces
	switch value := reflect.New(t).Interface().(type) {
	case selfDescribed:
		*s, d.documents[s] = *value.JSONSchema(), true
	case *json.Number:
		s.Type = "number"
	case *time.Time:
	case json.Marshaler, *[]byte, *any:
		panic(fmt.Sprintf("tools: %s needs a JSONSchema method", t))
	case encoding.TextMarshaler:
		*s = jsonschema.Schema{Type: "string"}
	default:
		switch t.Kind() {
		case reflect.Slice, reflect.Array:
			d.narrow(s.Items, t.Elem())
		case reflect.Map:
			d.narrow(s.AdditionalProperties, t.Elem())
		case reflect.Struct:
			d.narrowFields(s, t)
		}
	}
}

func (d *describer) narrowFields(s *jsonschema.Schema, t reflect.Type) {
	if s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	if !d.input {
		s.AdditionalProperties = nil // a later release may add fields
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = cmp.Or(name, field.Name)
		property := s.Properties[name]
		if property == nil || field.Anonymous {
			continue
		}
		d.narrow(property, field.Type)
		applyTags(property, field.Tag)
		// A result's null must pass a validating client. anyOf says so in a form that
		// all of them read. Arguments, which also reach model APIs with narrower
		// dialects, are merely optional.
		nullable := field.Type.Kind() == reflect.Pointer && slices.Contains(s.Required, name)
		if nullable && !d.input {
			s.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{property, {Type: "null"}}}
		}
		if nullable && d.input || t.Field(field.Index[0]).Type.Kind() == reflect.Pointer && len(field.Index) > 1 {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
		}
		description := cmp.Or(field.Tag.Get("jsonschema"), property.Description)
		property.Description = ""
		s.Properties[name].Description = description
	}
}

func applyTags(s *jsonschema.Schema, tag reflect.StructTag) {
	for value := range strings.FieldsFuncSeq(tag.Get("enum"), func(r rune) bool { return r == ',' }) {
		s.Enum = append(s.Enum, value)
	}
	set := func(key string, length, items **int, number **float64) {
		n, err := strconv.Atoi(tag.Get(key))
		switch {
		case tag.Get(key) == "":
		case err != nil:
			panic(fmt.Sprintf("tools: the tag %s: %v", tag, err))
		case s.Type == "string":
			*length = &n
		case s.Type == "array":
			*items = &n
		default:
			*number = new(float64(n))
		}
	}
	set("min", &s.MinLength, &s.MinItems, &s.Minimum)
	set("max", &s.MaxLength, &s.MaxItems, &s.Maximum)
}
