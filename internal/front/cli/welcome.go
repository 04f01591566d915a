package cli

import (
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/model/providers"
)

// lacksKey reports whether a session could not open for want of a provider's key.
func lacksKey(err error) bool {
	return err != nil && strings.Contains(err.Error(), "_API_KEY is not set")
}

// welcome is the first screen of someone who has no key yet.
func (a *app) welcome() {
	style := a.style(a.stdout)
	step := func(about string, commands ...string) {
		a.printf("%s\n", about)
		for _, command := range commands {
			a.printf("    %s\n", style.Paint(render.Cyan, command))
		}
		a.printf("\n")
	}
	a.printf("%s needs a model. There are three ways to get going.\n\n", style.Paint(render.Bold, "helix"))
	keys := []string{fmt.Sprintf("export %s=…; helix", providers.All[0].KeyVar)}
	for _, p := range providers.All[1:] {
		keys = append(keys, fmt.Sprintf("export %s=…; helix --provider %s", p.KeyVar, p.Name))
	}
	step("Use a key, which may also stand in a file named .env:", keys...)
	step("Use a model on this machine, such as one of Ollama's:", `helix --provider openai --model NAME \`, "  --base-url http://localhost:11434/v1")
	step("Watch a demo, which needs no key and costs nothing:", `helix run "anything"`)
}
