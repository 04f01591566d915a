// Helix-fleet runs a Helix eval on many machines, through Temporal.
package main

import (
	"github.com/helixcoder/helix/internal/eval/fleet"
	"github.com/helixcoder/helix/internal/front/cli"
)

func main() { cli.Exit(cli.FleetMain(&fleet.Temporal{})) }
