// Package cli holds what every command shares: signals, exit codes, the version
// and the log.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/text"
)

// version is set by the release script.
var version string

// Version is the release's version, or the module's after go install.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Logger writes structured lines to standard error, at the level that
// HOOKLINE_LOG names: debug, info (the default), warn or error.
func Logger() *slog.Logger { return LoggerTo(os.Stderr) }

// LoggerTo is Logger for another destination.
func LoggerTo(w io.Writer) *slog.Logger {
	var level slog.Level
	if err := level.UnmarshalText([]byte(os.Getenv("HOOKLINE_LOG"))); err != nil {
		level = slog.LevelInfo
	}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
}

type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

// Misuse marks an error as a mistake in the command line, which exits with 2.
func Misuse(err error) error {
	if err == nil {
		return nil
	}
	return misuse{err}
}

// ListenError names the flag whose address could not be bound. A malformed address is misuse.
func ListenError(flag string, err error) error {
	if err == nil {
		return nil
	}
	_, badAddress := errors.AsType[*net.AddrError](err)
	_, badName := errors.AsType[*net.DNSError](err)
	if badAddress || badName {
		return Misuse(fmt.Errorf("%s takes a port or HOST:PORT: %w", flag, err))
	}
	return fmt.Errorf("%s: %w", flag, err)
}

// OneArg requires the one argument that the command's Use names, as in "check FILE".
func OneArg(cmd *cobra.Command, args []string) error {
	_, name, _ := strings.Cut(cmd.Use, " ")
	switch {
	case len(args) == 0:
		return fmt.Errorf("%s is missing", name)
	case len(args) > 1:
		return fmt.Errorf("%s must be one argument, not %d; quote it if it has spaces", name, len(args))
	}
	return nil
}

// Main runs a command and exits. The first interrupt or SIGTERM cancels the
// command's context; a second one ends the process.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, root))
}

// Run executes a command and returns its exit code: 0 for success, 1 for
// failure and 2 for misuse. A failure is one line on standard error.
func Run(ctx context.Context, root *cobra.Command) int {
	root.Version = Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	started := false
	watchStart(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	message := text.Sanitize(err.Error(), 2000)
	if _, marked := errors.AsType[misuse](err); marked || !started {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s (see %s --help)\n", root.Name(), message, cmd.CommandPath())
		return 2
	}
	fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), message)
	return 1
}

// watchStart notes when a command's own code begins: any error before that is
// cobra's verdict on the command line. No command starts on an unfilled
// placeholder. It also makes a bare group of commands
// misuse, where cobra would print help and succeed.
func watchStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			if err := refusePlaceholders(cmd.Flags(), os.Environ()); err != nil {
				return err
			}
			return run(cmd, args)
		}
	} else if cmd.Run == nil {
		cmd.Args = noCommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			fmt.Fprint(cmd.ErrOrStderr(), cmd.UsageString())
			return errors.New("name a command")
		}
	}
	for _, sub := range cmd.Commands() {
		watchStart(sub, started)
	}
}

// noCommand refuses a word that names no subcommand, on one line where cobra takes several.
func noCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if alike := cmd.SuggestionsFor(args[0]); len(alike) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(alike, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}
