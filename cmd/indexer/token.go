package main

import (
	"errors"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/chain"
	"github.com/hookline/hookline/internal/report"
	"github.com/hookline/hookline/internal/report/table"
	"github.com/hookline/hookline/internal/token/erc20"
	"github.com/hookline/hookline/passport"
)

// isToken reports whether an address is known to be a token and no hook. It asks the chain only if the index cannot say.
func isToken(cmd *cobra.Command, s session, address common.Address) bool {
	ctx := cmd.Context()
	if _, isHook, err := s.index.Hook(ctx, address); isHook || err != nil || address == (common.Address{}) {
		return false
	}
	if _, known, _ := s.index.Token(ctx, address); known {
		return true
	}
	tokens, err := erc20.Read(ctx, s.client, s.profile, chain.Latest, []common.Address{address})
	return err == nil && tokens[0].IsToken
}

func showToken(cmd *cobra.Command, s session, token common.Address, asJSON bool) error {
	p, err := passport.NewTokens(s.inspector(s.client, 0)).Passport(cmd.Context(), token)
	if err != nil {
		stored, _ := passport.StoredTokenPassport(cmd.Context(), s.index, token)
		if p = stored; p == nil || errors.Is(err, passport.ErrNotAToken) {
			return err
		}
		cmd.PrintErrln("This is the index's passport, which may be out of date:", err)
	}
	if asJSON {
		return table.WriteValue(cmd.OutOrStdout(), p)
	}
	return report.WriteTokenPassport(cmd.OutOrStdout(), p)
}
