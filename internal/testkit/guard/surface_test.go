package guard

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/testkit/cmdtest"
	"github.com/hookline/hookline/internal/testkit/servertest"
)

var (
	subcommandLine = regexp.MustCompile(`(?m)^  ([a-z-]+) `)
	flagLine       = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[a-z0-9-]+)( \S+)?  `)
)

// section is the part of a help text under a heading.
func section(help, heading string) string {
	_, rest, _ := strings.Cut(help, "\n"+heading+":\n")
	body, _, _ := strings.Cut(rest, "\n\n")
	return body
}

func TestCommandsAndFlags(t *testing.T) {
	env, flags := cmdtest.NewEnv(t), map[string][]string{}
	var visit func(words ...string)
	visit = func(words ...string) {
		help := env.Run(t, words[0], slices.Concat(words[1:], []string{"--help"})...)
		require.Zero(t, help.Code, help.Stderr)
		command := strings.Join(words, " ")
		for _, flag := range flagLine.FindAllStringSubmatch(section(help.Stdout, "Flags")+"\n"+section(help.Stdout, "Global Flags"), -1) {
			if flag[2] != "" {
				flag[1] += " VALUE"
			}
			flags[command] = append(flags[command], flag[1])
		}
		slices.Sort(flags[command])
		for _, sub := range subcommandLine.FindAllStringSubmatch(section(help.Stdout, "Available Commands"), -1) {
			if sub[1] != "help" && sub[1] != "completion" { // cobra's own
				visit(slices.Concat(words, sub[1:])...)
			}
		}
	}
	for _, command := range commands {
		visit(command)
	}
	servertest.Snapshot(t, "testdata/surface/flags.json", flags)
}

var (
	wholeVariable = regexp.MustCompile(`"((?:HOOKLINE|HOOD_MCP|ROBINHOOD_CHAIN)_[A-Z0-9_]+)"`)
	setting       = regexp.MustCompile(`(?:settings\.Get|settings\.Path| Get|readSecret)\("([A-Z0-9_]+)"\)`)
)

func TestVariables(t *testing.T) {
	names := map[string]bool{}
	for file, source := range sources(t) {
		// The providers' variables are put together from parts. Their stand-ins spell
		// them out, and the payment tests fail unless they are read.
		if _, row := place(path.Dir(file)); row == unshippedRow && path.Dir(file) != "internal/testkit/standin" {
			continue
		}
		for _, match := range wholeVariable.FindAllStringSubmatch(source, -1) {
			names[match[1]] = true
		}
		for _, match := range setting.FindAllStringSubmatch(source, -1) {
			name := match[1]
			names["HOOKLINE_"+name] = true
			t.Setenv("HOOKLINE_"+name, "")
			t.Setenv("ZHOOK_"+name, "set")
			if settings.Get(name) == "set" {
				names["ZHOOK_"+name] = true
			}
		}
	}
	servertest.Snapshot(t, "testdata/surface/variables.json", slices.Sorted(maps.Keys(names)))
}

func TestViews(t *testing.T) {
	file := filepath.Join(t.TempDir(), "index.db")
	openIndex(t, file, chain.Robinhood())
	views := map[string][]string{}
	for _, view := range query(t, file, `SELECT name FROM sqlite_schema WHERE type = 'view' AND name GLOB 'v_*'`) {
		views[view] = query(t, file, `SELECT name FROM pragma_table_info(?) ORDER BY cid`, view)
	}
	servertest.Snapshot(t, "testdata/surface/views.json", views)
}
