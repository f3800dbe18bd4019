// Command mcp serves Hookline's tools to an AI agent, on stdio or over HTTP. It
// holds no key, and signs and sends nothing.
package main

import (
	"github.com/hookline/hookline/internal/app/cli"
	"github.com/hookline/hookline/internal/app/mcpcmd"
)

func main() { cli.Main(mcpcmd.New()) }
