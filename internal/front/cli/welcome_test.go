package cli

import (
	"testing"

	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/protocol"
)

// The welcome goes by the words of the engine's refusal.
func TestAMissingKeyIsRecognised(t *testing.T) {
	c := enginetest.New(t)
	for _, p := range providers.All {
		if _, err := c.Create(t.Context(), protocol.Options{Workspace: t.TempDir(), Provider: p.Name}); !lacksKey(err) {
			t.Errorf("%s: %v", p.Name, err)
		}
	}
}
