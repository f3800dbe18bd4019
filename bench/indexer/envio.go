package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const envioVersion = "3.14.0"

//go:embed envio
var envioProject embed.FS

// envio runs Envio HyperIndex with the server as its RPC source, set up to be
// as fast as it can be: told the best range, asked for no block timestamps
// (each would cost it a header), and without its GraphQL server.
func (b *bench) envio(ctx context.Context, s *server) (o outcome, err error) {
	dir := filepath.Join(b.dir, "envio")
	if err := installEnvio(ctx, dir, s); err != nil {
		return o, err
	}
	pg, err := startPostgres(ctx)
	if err != nil {
		return o, err
	}
	defer pg.stop()
	metricsPort, err := freePort()
	if err != nil {
		return o, err
	}
	envio := func(command string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "node", "--import", "./loopback.js", "node_modules/envio/bin.mjs", command)
		cmd.Dir = dir
		// The terminal interface is the part that reports to Envio's own servers.
		cmd.Env = append(os.Environ(), "DO_NOT_TRACK=1", "ENVIO_API_TOKEN=", "ENVIO_HASURA=false", "ENVIO_TUI=false",
			"ENVIO_PG_HOST=127.0.0.1", fmt.Sprint("ENVIO_PG_PORT=", pg.port), "ENVIO_PG_USER=postgres", "ENVIO_PG_DATABASE=postgres",
			"ENVIO_PG_SSL_MODE=false", fmt.Sprint("ENVIO_INDEXER_PORT=", metricsPort))
		return cmd
	}
	if _, err := output(envio("codegen")); err != nil {
		return o, err
	}
	p, err := start(envio("start"), filepath.Join(b.dir, "envio.log"))
	if err != nil {
		return o, err
	}
	for running := true; running; p.sampleMemory() {
		select {
		case <-p.exited:
			running = false
		case <-time.After(50 * time.Millisecond):
		}
	}
	if o.stored, o.peak = time.Now(), p.peak; p.err != nil {
		return o, p.err
	}
	o.rows, err = pg.count(ctx, `SELECT (SELECT count(*) FROM "Swap") + (SELECT count(*) FROM "LiquidityChange") + (SELECT count(*) FROM "Pool")`)
	return o, err
}

func installEnvio(ctx context.Context, dir string, s *server) error {
	version, err := output(exec.CommandContext(ctx, "node", "--version"))
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(string(version), "v%d.%d", &major, &minor); err != nil || major*1000+minor < 22_015 {
		return fmt.Errorf("it needs Node.js 22.15 or later first on the PATH, and found %s", version)
	}
	project, err := fs.Sub(envioProject, "envio")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, project); err != nil {
		return err
	}
	config, err := json.Marshal(envioConfig(s)) // JSON is YAML
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "config.yaml"), config, 0o600); err != nil {
		return err
	}
	install := exec.CommandContext(ctx, "npm", "install", "--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline", "--ignore-scripts", "envio@"+envioVersion)
	install.Dir = dir
	_, err = output(install)
	return err
}

func envioConfig(s *server) any {
	type object = map[string]any
	events := func(names ...string) (list []object) {
		for _, name := range names {
			list = append(list, object{"event": name + "(" + strings.Join(eventFields[name], ", ") + ")"})
		}
		return list
	}
	return object{"name": "hookline-bench", "address_format": "lowercase", "chains": []object{{
		// A local chain's id, for which Envio has no service of its own to fall back on.
		"id": 31337, "start_block": s.Profile.StartBlock, "end_block": s.Head,
		"rpc": []object{{"url": s.url(), "for": "sync", "initial_block_interval": s.peerRange(), "interval_ceiling": s.peerRange()}},
		"contracts": []object{
			{"name": "PoolManager", "address": s.Profile.Contracts.PoolManager.Address, "events": events("Initialize", "Swap", "ModifyLiquidity")},
			{"name": "V3Factory", "address": s.Profile.Contracts.V3Factory.Address, "events": events("PoolCreated")},
		},
	}}}
}
