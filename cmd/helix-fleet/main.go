// Helix-fleet runs a Helix eval on many machines, through Temporal.
package main

import (
	"github.com/helixcoder/helix/internal/cli"
	"github.com/helixcoder/helix/internal/fleet"
)

func main() { cli.Exit(cli.FleetMain(&fleet.Temporal{})) }
