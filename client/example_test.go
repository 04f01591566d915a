package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/protocol"
)

// This follows a run on an engine that `helix serve` offers, and approves its edits.
func Example() {
	ctx := context.Background()
	c := client.New("http://127.0.0.1:7433", os.Getenv("HELIX_TOKEN"))
	info, err := c.Create(ctx, protocol.Options{MaxCost: 1})
	if err != nil {
		log.Fatal(err)
	}
	result, err := c.Run(ctx, info.Session, "fix the failing test", func(event protocol.Event) error {
		switch p := event.Payload().(type) {
		case protocol.ToolRequested:
			fmt.Printf("%q\n", p.Tool)
		case protocol.PermissionRequested:
			answer := protocol.GateAnswer{Session: info.Session, Gate: p.Gate, Decision: protocol.Deny}
			if p.Tool == "edit_file" {
				answer.Decision = protocol.Allow
			}
			return c.Answer(ctx, answer)
		}
		return nil
	})
	fmt.Println(result.Status, result.Proof, err, c.Close(ctx, info.Session))
}
