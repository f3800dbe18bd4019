package cli

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var (
	ourVariable = regexp.MustCompile(`(?i)^(HOOKLINE|ZHOOK|HOOD_MCP|ROBINHOOD_CHAIN|XDG_DATA)_`)

	placeholder = regexp.MustCompile(strings.Join([]string{
		`\$[{(]`,                  // ${user_config.x}, ${input:x}, $(command)
		`\{\{|\{[\w.:/~ -]+\}`,    // {{x}}, {env:X}
		`<[\w.:/ -]+>`,            // <your key>
		`(^|[/\\=,:])\$[A-Z_a-z]`, // $HOME/x, $env:X, but not a $ inside a secret
		`[/_-]\$[A-Z_]{2,}\b`,     // ledger-$USER
		`\b(YOUR_[A-Z]|(?i:your[_-](api[_-]?)?(key|token)))`, // YOUR_API_KEY
		`^(undefined|null|None|\[object Object\])$`,
	}, "|"))

	windowsVariable = regexp.MustCompile(`%[A-Za-z_][\w.()]+%`)
)

// refusePlaceholders stops on a setting that a client or a shell left unfilled.
// Taken as written it would name a new ledger, or be a token that anyone can
// guess. The error leaves the value out, since the rest of it may be a key.
func refusePlaceholders(flags *pflag.FlagSet, environment []string) error {
	var names []string
	for _, variable := range environment {
		if name, value, _ := strings.Cut(variable, "="); ourVariable.MatchString(name) && unfilled(value) {
			names = append(names, name)
		}
	}
	inVariables := len(names)
	flags.Visit(func(f *pflag.Flag) {
		if unfilled(strings.Trim(f.Value.String(), "[]")) { // a list prints in brackets
			names = append(names, "--"+f.Name)
		}
	})
	if names == nil {
		return nil
	}
	err := fmt.Errorf("%s: a placeholder such as ${name} was never filled in; give the real value, or leave the setting out", strings.Join(names, ", "))
	if inVariables == 0 {
		return Misuse(err)
	}
	return err
}

func unfilled(value string) bool {
	value = strings.TrimSpace(value)
	if strings.HasPrefix(value, "{") && json.Valid([]byte(value)) {
		return false // an inline policy, whose loader checks every field
	}
	_, err := url.PathUnescape(value)
	escapedURL := err == nil && strings.Contains(value, "://")
	return placeholder.MatchString(value) || !escapedURL && windowsVariable.MatchString(value)
}
