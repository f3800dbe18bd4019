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

// selfDescribed is a type with JSON methods of its own. As an argument it
// receives whatever the caller sent, unchecked.
type selfDescribed interface{ JSONSchema() *jsonschema.Schema }

// describer derives schemas from Go types. The library's own inference is not
// used because clients reject what it writes: type lists for pointers and
// slices, and "true" for an interface.
type describer struct {
	input     bool
	unchecked map[*jsonschema.Schema]bool
}

func describeInput(t reflect.Type) argumentSchema {
	d := describer{input: true, unchecked: map[*jsonschema.Schema]bool{}}
	return argumentSchema{schema: d.root(t), unchecked: d.unchecked}
}

func describeOutput(t reflect.Type) *jsonschema.Schema {
	return describer{}.root(t)
}

func (d describer) root(t reflect.Type) *jsonschema.Schema {
	s := d.describe(t)
	if s.Type != "object" {
		panic(fmt.Sprintf("tools: %s must be a struct", t))
	}
	return s
}

// describe gives every value one concrete type. A field is required unless it
// is omitempty or omitzero. Its tags add to its schema:
//
//	jsonschema:"text"  the description
//	enum:"a,b"         the strings allowed
//	min:"1" max:"30"   bounds on a number, a string's length or a list's
func (d describer) describe(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return d.describe(t.Elem())
	}
	if s := d.custom(t); s != nil {
		return s
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return &jsonschema.Schema{Type: "string"}
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case zero.CanInt(), zero.CanUint():
		return &jsonschema.Schema{Type: "integer"}
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return &jsonschema.Schema{Type: "array", Items: d.describe(t.Elem())}
	case t.Kind() == reflect.Map && !d.input:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: d.describe(t.Elem())}
	case t.Kind() == reflect.Struct:
		s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
		if d.input {
			s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // false
		}
		d.addFields(s, t, false)
		return s
	}
	panic(fmt.Sprintf("tools: %s has no concrete JSON type", t))
}

// custom describes a type that writes its own JSON, and is nil for any other.
func (d describer) custom(t reflect.Type) *jsonschema.Schema {
	switch value := reflect.New(t).Interface().(type) {
	case selfDescribed:
		s := value.JSONSchema()
		if d.input {
			d.unchecked[s] = true
		}
		return s
	case *json.Number:
		return &jsonschema.Schema{Type: "number"}
	case *time.Time:
		return &jsonschema.Schema{Type: "string"}
	case json.Marshaler:
		panic(fmt.Sprintf("tools: %s writes its own JSON, so it needs a JSONSchema method", t))
	case encoding.TextMarshaler:
		return &jsonschema.Schema{Type: "string"}
	}
	return nil
}

func (d describer) addFields(s *jsonschema.Schema, t reflect.Type, allOptional bool) {
	var embedded []reflect.Type
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			embedded = append(embedded, field.Type)
			continue
		}
		name = cmp.Or(name, field.Name)
		if !field.IsExported() || name == "-" || s.Properties[name] != nil {
			continue
		}
		omitted := hasOption(field, "omitempty") || hasOption(field, "omitzero")
		s.Properties[name] = d.field(field, omitted)
		s.PropertyOrder = append(s.PropertyOrder, name)
		if !omitted && !allOptional && (!d.input || field.Type.Kind() != reflect.Pointer) {
			s.Required = append(s.Required, name)
		}
	}
	// Last, because a struct's own fields hide those that it embeds.
	for _, inner := range embedded {
		if inner.Kind() == reflect.Pointer {
			d.addFields(s, inner.Elem(), true)
		} else {
			d.addFields(s, inner, allOptional)
		}
	}
}

func (d describer) field(field reflect.StructField, omitted bool) *jsonschema.Schema {
	s := d.describe(field.Type)
	if values := field.Tag.Get("enum"); values != "" {
		for value := range strings.SplitSeq(values, ",") {
			s.Enum = append(s.Enum, value)
		}
	}
	low, high := bound(field, "min"), bound(field, "max")
	switch s.Type {
	case "string":
		s.MinLength, s.MaxLength = low, high
	case "array":
		s.MinItems, s.MaxItems = low, high
	default:
		s.Minimum, s.Maximum = asFloat(low), asFloat(high)
	}
	// A result's null must pass a validating client. anyOf says so in a form that
	// all of them read. Arguments, which also reach model APIs with narrower
	// dialects, are merely optional.
	if field.Type.Kind() == reflect.Pointer && !omitted && !d.input {
		s = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	}
	s.Description = cmp.Or(field.Tag.Get("jsonschema"), s.Description)
	return s
}

func hasOption(field reflect.StructField, option string) bool {
	return slices.Contains(strings.Split(field.Tag.Get("json"), ",")[1:], option)
}

func bound(field reflect.StructField, key string) *int {
	tag, ok := field.Tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.Atoi(tag)
	if err != nil {
		panic(fmt.Sprintf("tools: the %s tag of %s: %v", key, field.Name, err))
	}
	return &n
}

func asFloat(n *int) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}
