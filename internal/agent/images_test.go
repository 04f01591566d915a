package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/protocol"
)

// looking is a stage whose tool "look" returns an image of 1,000 tokens and this many bytes.
func looking(t *testing.T, bytes int, script ...turn) *stage {
	s := newStage(t, script...)
	image := model.Image{Name: "a.png", Width: 1000, Height: 750, Scale: 1, Data: strings.Repeat("A", bytes)}
	s.outcomes = map[string]tools.Outcome{"look": {Output: image.Label(), Images: []model.Image{image}}}
	return s
}

func looks(n int) (script []turn) {
	for i := range n {
		script = append(script, do(fmt.Sprint("look ", i)))
	}
	return script
}

func (s *stage) imagesSent() (counts []int) {
	for _, request := range s.requests {
		counts = append(counts, len(imagesIn(request.Messages)))
	}
	return counts
}

func TestImagesGoFirstInACompaction(t *testing.T) {
	s := looking(t, 10, slices.Concat([]turn{do("read old")}, looks(4), []turn{fault(model.Overflow)})...)
	s.run()
	last := s.requests[len(s.requests)-1].Messages
	if !slices.Equal(s.imagesSent(), []int{0, 0, 1, 2, 3, 4, 1}) || len(last[len(last)-1].Images) != 1 {
		t.Errorf("sent %v", s.imagesSent())
	}
	if !strings.HasPrefix(last[2].Results[0].Output, "old\n") || !strings.Contains(last[4].Results[0].Output, imageDropped) {
		t.Errorf("left %.40q and %q", last[2].Results[0].Output, last[4].Results[0].Output)
	}
}

func TestImagesStayWithinARequestsLimits(t *testing.T) {
	for bytes, most := range map[int]int{10: 100, 1 << 20: 15} {
		s := looking(t, bytes, looks(most+2)...)
		s.run()
		if got := s.imagesSent()[most:]; !slices.Equal(got, []int{most, most / 2, most/2 + 1}) {
			t.Errorf("with images of %d bytes, sent %v", bytes, got)
		}
	}
}

func TestAHostsLimitOnImagesIsLearnt(t *testing.T) {
	refusal := fault(model.Invalid)
	for _, tt := range []struct {
		script []turn
		want   []int
		note   string
	}{
		{[]turn{do("look a"), refusal, do("look b")}, []int{0, 1, 0, 0}, imageUnseen},
		{[]turn{do("look a"), do("look b"), refusal, do("look c")}, []int{0, 1, 2, 1, 1}, imageTooMany},
	} {
		s := looking(t, 10, tt.script...)
		status := s.run().Status
		told := s.requests[len(s.requests)-1].Messages[2].Results[0].Output
		if status != protocol.StatusOK || !slices.Equal(s.imagesSent(), tt.want) || !strings.Contains(told, tt.note) {
			t.Errorf("ended %s after sending %v, and told the model %q", status, s.imagesSent(), told)
		}
	}
	if s := looking(t, 10, do("look a"), refusal, refusal); s.run().Status != protocol.StatusError {
		t.Error("a refusal that was not about images was passed over")
	}
}
