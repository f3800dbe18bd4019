package main

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/app/mcpcmd"
	"github.com/hookline/hookline/internal/server"
	"github.com/hookline/hookline/internal/testkit/servertest"
	"github.com/hookline/hookline/internal/tools"
)

func everyTool(t *testing.T) *tools.Registry {
	registry, err := tools.NewRegistry(slog.New(slog.DiscardHandler), tools.Trading{}.Set(), tools.Payments(nil))
	require.NoError(t, err)
	return registry
}

func TestToolSchemas(t *testing.T) {
	servertest.CheckTools(t, "testdata/tools", everyTool(t).Operations)
}

func TestTheCommittedOpenAPIDocumentIsCurrent(t *testing.T) {
	servertest.Snapshot(t, "../../docs/openapi.json", server.OpenAPI(mcpcmd.Info, everyTool(t)))
}

func TestWhichToolsArePrivateOrHaveEffects(t *testing.T) {
	var private, additive []string
	for _, op := range everyTool(t).Operations {
		assert.NotEqual(t, tools.Destructive, op.Effect, op.Name)
		assert.NotEmpty(t, op.Path, op.Name)
		if op.Private {
			private = append(private, op.Name)
		}
		if op.Effect == tools.Additive {
			additive = append(additive, op.Name)
		}
	}
	assert.ElementsMatch(t, []string{"build_swap", "simulate", "spending_policy", "query", "portfolio", "trade_status", "trade_history"}, private)
	assert.ElementsMatch(t, []string{"build_swap", "create_deposit_swap"}, additive)
}
