//go:build unix

package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/devnet"
	"github.com/hookline/hookline/internal/testkit/devnet/devnettest"
	"github.com/hookline/hookline/internal/testkit/indextest"
	"github.com/hookline/hookline/internal/text"
)

// Each line of an sh block must be of one of these kinds.
var (
	assignments = `(?:[A-Za-z_]+=(?:'[^']*'|"[^"]*"|\$\([^)]*\)|[^\s'"]*)(?: +|$))`
	// Ours run, and exit with 0.
	ours = regexp.MustCompile(`^(` + assignments + `*)(?:go run \./cmd/|hookline-)?(indexer|mcp|trader)( |$)`)
	// A request goes to a running mcp --http, and gets 200.
	request = regexp.MustCompile(`^curl `)
	// A variable holds for the rest of its page.
	variable = regexp.MustCompile(`^(export )?` + assignments + `+$`)
	// These are slow, install something, or have a test of their own. The paths that they name must exist.
	notRun = regexp.MustCompile(`^` + assignments + `*(go (test|generate|install|build|run \./(bench/|cmd/demo))|\.ci/run|scripts/|npm install |git clone |cd |sqlite3 |claude mcp add )`)
)

// servers run until they are interrupted, once they have logged these words.
var servers = []struct {
	line  *regexp.Regexp
	ready string
}{
	{regexp.MustCompile(`\bmcp .*--http|\bindexer (serve|run .*--listen)`), "url=http"},
	{regexp.MustCompile(`\bindexer run\b`), "msg=indexing"},
}

// localize fills in placeholders, and keeps a line on free ports of loopback.
func localize(line string, c *devnet.Chain) string {
	for _, rule := range [][2]string{
		{`0x…`, text.Hex(c.Hooks["proxy-1967"].Address)},
		{`https?://[^\s'",]+`, c.URL},
		{`\$\(openssl rand -hex 32\)`, strings.Repeat("5e", 32)},
		{`\bindexer serve\b`, "indexer serve --listen 0"},
		{`(--http|--listen)[ =]\S+`, "$1 0"},
	} {
		line = regexp.MustCompile(rule[0]).ReplaceAllString(line, rule[1])
	}
	return line
}

var comment = regexp.MustCompile(`(^|\s+)#( .*)?$`)

// shellLines returns the commands of a page's sh blocks. One may span several lines.
func shellLines(t *testing.T, page string) (lines []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(read(t, page), -1) {
		require.NotContains(t, []string{"bash", "shell", "console"}, block[1], "mark commands as sh")
		if block[1] != "sh" {
			continue
		}
		pending := ""
		for line := range strings.SplitSeq(block[2], "\n") {
			line, continued := strings.CutSuffix(comment.ReplaceAllString(strings.TrimSpace(line), ""), `\`)
			if pending += line; pending == "" || continued {
				continue
			}
			if exec.CommandContext(t.Context(), "sh", "-n", "-c", pending).Run() != nil { // a quote is open
				pending += "\n"
				continue
			}
			lines, pending = append(lines, pending), ""
		}
		require.Empty(t, pending, "this is not valid sh")
	}
	return lines
}

var namedPath = regexp.MustCompile(`(?:^| )((?:\./(?:\w+/?)+)|(?:scripts|\.ci)/\S+)`)

func TestCommandsInTheManualWork(t *testing.T) {
	c := devnettest.Shared(t)
	index := read(t, indextest.Build(t, c))
	ran := 0
	for _, page := range manual(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			sh := newShell(t, c, index)
			for _, line := range shellLines(t, page) {
				switch {
				case ours.MatchString(line):
					sh.run(localize(ours.ReplaceAllString(line, "${1}${2}${3}"), c))
					ran++
				case request.MatchString(line):
					sh.request(line)
				case variable.MatchString(line):
					sh.preamble += localize(line, c) + "\n"
				case notRun.MatchString(line):
					for _, match := range namedPath.FindAllStringSubmatch(line, -1) {
						_, err := os.Stat(filepath.Join(root, match[1]))
						assert.NoError(t, err, line)
					}
				default:
					t.Errorf("teach this test how to run: %s", line)
				}
			}
		})
	}
	assert.Positive(t, ran)
}
