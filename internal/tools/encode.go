package tools

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/hookline/hookline/internal/text"
)

// encode writes compact JSON in which a nil slice or map is empty, as its schema
// promises, and never null. It escapes characters that a model would read and its
// user would not see.
func encode(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // a model should read "->", not "-\u003e"
	filled := reflect.ValueOf(&v).Elem()
	fill(filled)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return text.SanitizeJSON(bytes.TrimSuffix(out.Bytes(), []byte("\n"))), nil
}

// fill replaces the nil slices and maps within v. It copies whatever v refers to
// before touching it, as handlers may return cached values.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			// Absent and empty can differ: a policy's empty allowHooks permits none.
			absent := hasOption(field, "omitzero") && value.IsZero()
			if !absent && (field.IsExported() || field.Anonymous) {
				fill(value)
			}
		}
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() || !v.CanSet() {
			return
		}
		if inner := filledCopy(v.Elem()); v.Kind() == reflect.Pointer {
			v.Set(inner.Addr())
		} else {
			v.Set(inner)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(items, v)
		for i := range items.Len() {
			fill(items.Index(i))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, filledCopy(value))
		}
		v.Set(entries)
	}
}

func filledCopy(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	fill(clone)
	return clone
}
