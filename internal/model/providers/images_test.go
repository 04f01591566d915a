package providers

import (
	"slices"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

const dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

func TestImagesGoWhereEachFormatTakesThem(t *testing.T) {
	olderGemini := target{provider: "google", model: "gemini-2.5-flash"}
	router := target{"openai", "anthropic/claude-opus-4.8", "https://openrouter.ai/api/v1"}
	for at, inResult := range map[target]bool{claude: true, gemini: true, responses: true, chat: false, router: false, olderGemini: false} {
		t.Run(at.model, func(t *testing.T) {
			m, server := at.play(t, modeltest.Do("read_file", `{"path":"a.png"}`).And("read_file", `{"path":"b"}`))
			image := model.Image{Name: "a.png", Type: "image/png", Data: dot}
			req := task()
			req.Messages[0].Images = []model.Image{image}
			image.Call = converse(t, m, &req, "output").Message.Calls[0].ID
			req.Messages[2].Images = []model.Image{image}
			converse(t, m, &req, "")
			req.Messages[0].Images = nil
			converse(t, m, &req, "")

			want := []modeltest.Image{{Width: 1, Height: 1}, {Width: 1, Height: 1, InResult: inResult}}
			if got := server.Requests(); !slices.Equal(got[1].Images, want) || !slices.Equal(got[2].Images, want[1:]) {
				t.Errorf("sent %v, and after dropping the first %v", got[1].Images, got[2].Images)
			}
		})
	}
}
