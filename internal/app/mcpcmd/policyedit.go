package mcpcmd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/hookline/hookline/internal/app"
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/settings"
	"github.com/hookline/hookline/internal/ledger/durable"
	"github.com/hookline/hookline/internal/policy"
	"github.com/hookline/hookline/internal/token/erc20"
)

// policyFile is the file named, or else the one in force, or else policy.json.
func policyFile(named string) (string, error) {
	inForce, err := settings.Path("POLICY_FILE")
	if err != nil {
		return "", err
	}
	return filepath.Abs(cmp.Or(named, inForce, "policy.json"))
}

func policyInitCommand(flags *settings.Chain) *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a starting policy",
		Long: `Writes the built-in policy to a new file, and prints it: small trades between ETH
and USDG. FILE defaults to $HOOKLINE_POLICY_FILE, or policy.json. It never
overwrites a policy.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile, profileErr := flags.Profile()
			file, err := policyFile(strings.Join(args, ""))
			if err := cmp.Or(profileErr, err); err != nil {
				return err
			}
			if info, err := os.Stat(file); err == nil && info.Size() > 0 {
				return fmt.Errorf("%s already exists; edit it, or name another file", file)
			}
			content, err := json.MarshalIndent(policy.Default(profile).Document, "", "  ")
			if content = append(content, '\n'); err == nil {
				err = os.WriteFile(file, content, 0o644)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Name it in HOOKLINE_POLICY_FILE in your MCP client's entry.\n", file)
			_, err = cmd.OutOrStdout().Write(content)
			return err
		},
	}
}

func policyAddCommand(flags *settings.Chain) *cobra.Command {
	return &cobra.Command{
		Use:   "add TOKEN... [FILE]",
		Short: "Add genuine tokens to a policy's allowlist",
		Long: `Adds ETH, WETH, USDG or a Stock Token by its symbol, or any other token by its
address. It refuses an impostor. FILE defaults to $HOOKLINE_POLICY_FILE, or
policy.json. A running server takes the new tokens once it is restarted.`,
		Example: "  mcp policy add NVDA TSLA\n  mcp policy add NVDA agent.json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			named, last := "", args[len(args)-1]
			if _, err := os.Stat(last); err == nil && len(args) > 1 || filepath.Base(last) != last || filepath.Ext(last) == ".json" {
				named, args = last, args[:len(args)-1]
			}
			if len(args) == 0 {
				return cli.Misuse(errors.New("TOKEN is missing"))
			}
			profile, profileErr := flags.Profile()
			file, err := policyFile(named)
			if err := cmp.Or(profileErr, err); err != nil {
				return err
			}
			market, err := openTokens(cmd, *flags, profile)
			if err != nil {
				return err
			}
			defer market.Close()
			return addTokens(cmd, market, file, args)
		},
	}
}

func addTokens(cmd *cobra.Command, market *app.Market, file string, names []string) error {
	content, err := policy.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%w; `mcp policy init` writes a policy", err)
	}
	var tokens []policy.ListedToken
	for _, name := range names {
		token, err := market.Trade.ResolveSymbol(cmd.Context(), name)
		if err != nil {
			return err
		}
		faults, err := market.AllowlistFaults(cmd.Context(), []erc20.Token{{Address: token.Address}})
		if faults != nil {
			err = errors.New(faults[0])
		}
		if err != nil {
			return err
		}
		listed := policy.ListedToken{Symbol: token.Symbol, Address: token.Address.Hex()}
		if token.Address == (common.Address{}) {
			listed.Address = "ETH"
		}
		tokens = append(tokens, listed)
	}
	if content, err = policy.AddTokens(content, market.Profile, tokens...); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if err := replaceFile(file, content); err != nil {
		return err
	}
	for _, token := range tokens {
		fmt.Fprintf(cmd.OutOrStdout(), "%s lists %s at %s.\n", file, token.Symbol, token.Address)
	}
	if _, err := policy.Parse(content, market.Profile); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning: the policy does not load yet:", err)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "Restart the server for that to apply.")
	return err
}

// replaceFile never shows a running server half a policy, and keeps a link and the file's mode.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil {
		err = durable.WriteFile(path, content)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode())
}
