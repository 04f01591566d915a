package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
)

// sample is a session as format 1 stores it. It must open in every later version.
func sample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func storeWith(t testing.TB, files map[string][]byte) Store {
	s := NewStore(t.TempDir())
	err := os.Mkdir(s.dir, 0o700)
	for id, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, id+extension), data, 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestVersion1StillOpens(t *testing.T) {
	compaction := `{"history":[{"role":"user","text":"shortened"}]}` + "\n"
	s := storeWith(t, map[string][]byte{"a": sample(t), "b": append(sample(t), compaction...)})
	c, err := s.Read("a")
	if err != nil || c.Damaged != 0 || c.Meta.Model != "gemini-3.5-flash" || !slices.Equal(c.Pins, []string{"make it 42"}) ||
		len(c.Events) != bytes.Count(sample(t), []byte(`{"seq"`)) || len(c.Messages) != 6 {
		t.Fatalf("%+v, %v", c, err)
	}
	if m := c.Messages[1]; m.Signed == nil || m.Calls[0].ID != c.Messages[2].Results[0].ID {
		t.Errorf("the first reply: %+v", m)
	}
	if c, _ := s.Read("b"); len(c.Messages) != 1 || c.Messages[0].Text != "shortened" {
		t.Errorf("after a compaction: %+v", c.Messages)
	}
}

func TestAFileCutAnywhereOpensAndGoesOn(t *testing.T) {
	data := sample(t)
	for cut := bytes.IndexByte(data, '\n'); cut <= len(data); cut += 7 {
		s := storeWith(t, map[string][]byte{"a": data[:cut]})
		w, before, err := s.Open("a")
		if err != nil {
			t.Fatalf("cut at %d: %v", cut, err)
		}
		w.Record(Record{Message: &model.Message{Role: model.User, Text: "more"}})
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		after, _ := s.Read("a")
		if before.Damaged > 1 || after.Damaged != 0 || len(after.Messages) != len(before.Messages)+1 || len(after.Events) != len(before.Events) {
			t.Fatalf("cut at %d: before %+v, after %+v", cut, before, after)
		}
	}
}

func TestOneBadFileHidesNoOther(t *testing.T) {
	newer := bytes.ReplaceAll(sample(t), []byte(`"version":1`), []byte(`"version":2`))
	s := storeWith(t, map[string][]byte{"good": sample(t), "nuls": make([]byte, 5000), "newer": newer, "holes": slices.Concat(sample(t), []byte("\x00\x00junk\n"))})
	if all := slices.Collect(s.All()); len(all) != 4 {
		t.Errorf("listed %+v", all)
	}
	for id, want := range map[string]string{"nuls": "damaged", "newer": "upgrade Helix", "../sessions/good": "no such session"} {
		if _, _, err := s.Open(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", id, err)
		}
	}
	if stored, _ := os.ReadFile(filepath.Join(s.dir, "newer"+extension)); !bytes.Equal(stored, newer) {
		t.Error("a newer file was changed")
	}
	if c, err := s.Read("holes"); err != nil || c.Damaged != 1 || len(c.Messages) != 6 {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestASessionHasOneWriterAndIsPrivate(t *testing.T) {
	s, id := NewStore(t.TempDir()), NewID()
	w, err := s.Create(id, Meta{Workspace: "/w"})
	if err != nil {
		t.Fatal(err)
	}
	_, info, _ := s.locate(id)
	if _, _, err := s.Open(id); !errors.Is(err, ErrBusy) || !errors.Is(s.Delete(id), ErrBusy) || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, mode %v", err, info.Mode())
	}
	if err := errors.Join(w.Close(), s.Delete(id)); err != nil {
		t.Error(err)
	}
}

func TestAFailedWriteLeavesNoHole(t *testing.T) {
	s := storeWith(t, map[string][]byte{"a": sample(t)})
	w, _, err := s.Open("a")
	if err != nil {
		t.Fatal(err)
	}
	working := w.file
	w.file = nil
	w.Record(Record{Pin: "one"})
	failure := w.Err()
	w.file = working
	w.Record(Record{Pin: "two"})
	err = w.Close()
	if c, _ := s.Read("a"); failure == nil || err != nil || fmt.Sprint(c.Pins[1:]) != "[one two]" {
		t.Errorf("%v, then %v: %q", failure, err, c.Pins)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Add([]byte("{\"seq\":2,\"a\":1}\n{\"seq\":1}\n\x00{\"history\":[]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, _ := parse(data)
		for i, e := range c.Events {
			if i > 0 && e.Seq <= c.Events[i-1].Seq || bytes.ContainsAny(e.JSON, "\n") {
				t.Errorf("event %d would break a stream: %q", e.Seq, e.JSON)
			}
		}
	})
}
