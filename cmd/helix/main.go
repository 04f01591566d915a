// Helix is a coding agent that can be trusted unattended.
package main

import "github.com/helixcoder/helix/internal/front/cli"

func main() { cli.Exit(cli.Main) }
