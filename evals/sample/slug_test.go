package words

import "testing"

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{"Hello World": "hello-world", " Two  gaps ": "two-gaps"} {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}
