package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/mcpcmd"
)

// folder holds every file of one demo.
type folder string

func (f folder) profile() string { return filepath.Join(string(f), "chain.json") }
func (f folder) index() string   { return filepath.Join(string(f), "index.db") }
func (f folder) policy() string  { return filepath.Join(string(f), "policy.json") }

// clientEntry is how an MCP client starts a server.
type clientEntry struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// entry starts this very program, since the mcp command may not be installed.
func (f folder) entry() (clientEntry, error) {
	self, selfErr := os.Executable()
	dir, dirErr := filepath.Abs(string(f))
	return clientEntry{self, []string{"mcp", dir}}, errors.Join(selfErr, dirErr)
}

// serverCommand is the mcp command on a demo's files. It drops the user's
// variables itself, as a client may hand on its whole environment.
func serverCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "mcp FOLDER",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f := folder(args[0])
			if _, err := os.Stat(f.profile()); err != nil {
				return fmt.Errorf("that demo has ended; run it again with --stay and use its new entry (%w)", err)
			}
			if err := errors.Join(dropSettings(), os.Setenv("HOOKLINE_POLICY_FILE", f.policy())); err != nil {
				return err
			}
			server := mcpcmd.New()
			server.SilenceErrors, server.SilenceUsage = true, true
			server.SetArgs([]string{"--chain", f.profile(), "--db", f.index()})
			return server.ExecuteContext(cmd.Context())
		},
	}
}

func dropSettings() (err error) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		// Windows ignores the case of names.
		if upper := strings.ToUpper(name); strings.HasPrefix(upper, "HOOKLINE_") || strings.HasPrefix(upper, "ZHOOK_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}
