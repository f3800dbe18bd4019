package cli_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/app/cli"
)

func TestExitCodes(t *testing.T) {
	for line, want := range map[string]struct {
		code   int
		stderr string
	}{
		"ok":         {0, ""},
		"--version":  {0, ""},
		"fail":       {1, "tool: no luck \uFFFD[0m\n"},
		"misuse":     {2, "tool: bad value (see tool misuse --help)\n"},
		"ok --nope":  {2, "unknown flag"},
		"ok extra":   {2, "extra"},
		"nope":       {2, "unknown command"},
		"fial":       {2, `tool: unknown command "fial"; did you mean fail? (see tool --help)`},
		"open a":     {0, ""},
		"open":       {2, "FILE is missing"},
		"open a b":   {2, "FILE must be one argument, not 2"},
		"group":      {2, "name a command"},
		"group nope": {2, "unknown command"},
	} {
		returning := func(name string, err error) *cobra.Command {
			return &cobra.Command{Use: name, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error { return err }}
		}
		root, group := &cobra.Command{Use: "tool"}, &cobra.Command{Use: "group"}
		group.AddCommand(returning("ok", nil))
		open := returning("open FILE", nil)
		open.Args = cli.OneArg
		root.AddCommand(group, open, returning("ok", nil), returning("fail", errors.New("no\nluck \x1b[0m")),
			returning("misuse", cli.Misuse(errors.New("bad value"))))
		var stderr bytes.Buffer
		root.SetErr(&stderr)
		root.SetOut(&bytes.Buffer{})
		root.SetArgs(strings.Fields(line))

		assert.Equal(t, want.code, cli.Run(t.Context(), root), line)
		assert.Contains(t, stderr.String(), want.stderr, line)
	}
}
