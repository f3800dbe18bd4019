// Package servertest holds the checks that every tool set must pass.
package servertest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/tools"
)

type object = map[string]any

// CheckTools holds each operation, as tools/list shows it, to what real clients
// accept, and compares it with its snapshot in dir.
func CheckTools(t *testing.T, dir string, operations []*tools.Operation) {
	var files []string
	for _, op := range operations {
		file := filepath.Join(dir, op.Name+".json")
		files = append(files, file)
		t.Run(op.Name, func(t *testing.T) {
			listed, err := server.Tool(op)
			require.NoError(t, err)
			encoded, err := json.Marshal(listed)
			require.NoError(t, err)
			var tool object
			require.NoError(t, json.Unmarshal(encoded, &tool))
			checkTool(t, tool)
			Snapshot(t, file, object{"tool": listed, "route": op.Method + " " + op.Path, "limitGroup": op.Group, "private": op.Private})
		})
	}
	kept, err := filepath.Glob(filepath.Join(dir, "*.json"))
	require.NoError(t, err)
	assert.ElementsMatch(t, kept, files, "a tool that was offered must stay")
}

func checkTool(t *testing.T, tool object) {
	assert.Regexp(t, `^[a-z][a-z0-9_]{0,63}$`, tool["name"])
	assert.NotEmpty(t, tool["title"])
	assert.NotEmpty(t, tool["description"])
	assert.LessOrEqual(t, len(tool["description"].(string)), 1024, "OpenAI's limit on a description")
	for _, hint := range []string{"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"} {
		assert.Contains(t, tool["annotations"], hint, "a missing hint reads as the most alarming one")
	}
	for _, side := range []string{"inputSchema", "outputSchema"} {
		root := tool[side].(object)
		assert.Equal(t, "object", root["type"], side)
		assert.Contains(t, root, "properties", side)
		checkSchema(t, side, root, side == "inputSchema")

		encoded, err := json.Marshal(root)
		require.NoError(t, err)
		var schema jsonschema.Schema
		require.NoError(t, json.Unmarshal(encoded, &schema), side)
		_, err = schema.Resolve(nil)
		assert.NoError(t, err, side)
	}
}

func checkSchema(t *testing.T, path string, node any, input bool) {
	schema, ok := node.(object)
	if !assert.True(t, ok, "%s: a schema of %v hides every tool", path, node) {
		return
	}
	for _, keyword := range []string{"$ref", "$defs", "oneOf", "allOf", "not"} {
		assert.NotContains(t, schema, keyword, path)
	}
	if choices, ok := schema["anyOf"].([]any); ok {
		assert.False(t, input, "%s: arguments reach model APIs that refuse anyOf", path)
		assert.NotContains(t, schema, "type", path)
		for _, choice := range choices {
			checkSchema(t, path, choice, input)
		}
		return
	}
	assert.IsType(t, "", schema["type"], "%s needs one type", path)
	if schema["type"] == "array" {
		checkSchema(t, path+"[]", schema["items"], input)
	}
	properties, _ := schema["properties"].(object)
	for name, property := range properties {
		checkSchema(t, path+"."+name, property, input)
		if described, ok := property.(object); ok && input {
			assert.NotEmpty(t, described["description"], "%s.%s needs a description", path, name)
		}
	}
}

// Snapshot compares a value's JSON with a committed file. With UPDATE_SNAPSHOTS=1
// it rewrites the file first.
func Snapshot(t *testing.T, path string, value any) {
	t.Helper()
	var got bytes.Buffer
	encoder := json.NewEncoder(&got)
	encoder.SetIndent("", "  ")
	require.NoError(t, encoder.Encode(value))
	if os.Getenv("UPDATE_SNAPSHOTS") == "1" {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, got.Bytes(), 0o644))
	}
	const advice = "%s: clients rely on this. If the change only adds, rerun with UPDATE_SNAPSHOTS=1."
	want, err := os.ReadFile(path)
	require.NoError(t, err, advice, path)
	assert.JSONEq(t, string(want), got.String(), advice, path)
}
