package main

import (
	"context"
	"log/slog"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/index/trust"
	"github.com/hookline/hookline/internal/text"
	"github.com/hookline/hookline/internal/token/genuine"
	"github.com/hookline/hookline/store"
)

// maxCompletions is the most addresses that a shell is offered.
const maxCompletions = 50

// plainSymbol holds nothing that a shell would expand.
var plainSymbol = regexp.MustCompile(`^[A-Za-z0-9.]+$`)

func complete(cmd *cobra.Command, flag string, values cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, values)) // fails only for a flag that does not exist
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// fromIndex completes with what the index holds. With no usable index it offers nothing.
func fromIndex(flags *settings.Chain, find func(ctx context.Context, s session, typed string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (values []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			_ = with(cmd.Context(), flags, store.OpenReader, slog.New(slog.DiscardHandler), func(s session) (err error) {
				values, err = find(cmd.Context(), s, typed)
				return err
			})
		}
		return values, cobra.ShellCompDirectiveNoFileComp
	}
}

// Completions leave out hooks' names: a shell is no place for a stranger's text.
func hookAddresses(ctx context.Context, s session, typed string) (addresses []string, err error) {
	if len(typed) < len("0x") {
		typed = "0x"
	}
	hooks, err := s.index.FindHooks(ctx, typed, maxCompletions)
	for _, hook := range hooks {
		addresses = append(addresses, text.Hex(hook.Address))
	}
	return addresses, err
}

func changedAddresses(ctx context.Context, s session, _ string) (addresses []string, err error) {
	pins, err := trust.In(s.index).Pins(ctx, trust.PinFilter{Status: "changed", Limit: maxCompletions})
	for _, pin := range pins {
		addresses = append(addresses, text.Hex(pin.Address))
	}
	return addresses, err
}

func genuineSymbols(ctx context.Context, s session, _ string) (symbols []string, err error) {
	tokens, err := genuine.Load(ctx, s.index, s.profile)
	for _, token := range tokens.Tokens() {
		if plainSymbol.MatchString(token.Symbol) {
			symbols = append(symbols, token.Symbol)
		}
	}
	return symbols, err
}
