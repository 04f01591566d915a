package sandbox

import (
	"fmt"
	"sync"
	"unicode/utf8"
)

// markRoom is kept free for the line that says how much was left out.
const markRoom = 48

// Capture is a writer in fixed memory that keeps the head and the tail of what
// it is given. It is safe for concurrent use.
type Capture struct {
	mu    sync.Mutex
	limit int
	total int64
	head  []byte
	tail  []byte // its last limit-len(head) bytes count
}

// NewCapture returns a Capture whose text is at most limit bytes long. A limit
// too small to say what was left out is raised.
func NewCapture(limit int) *Capture { return &Capture{limit: max(limit, markRoom)} }

// Write never fails.
func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(p))
	n := min(len(p), (c.limit-markRoom)/2-len(c.head))
	c.head = append(c.head, p[:n]...)
	keep := c.limit - len(c.head)
	c.tail = append(c.tail, last(p[n:], keep)...)
	if len(c.tail) > 2*keep {
		c.tail = append(c.tail[:0], last(c.tail, keep)...)
	}
	return len(p), nil
}

// Truncated reports whether anything was left out.
func (c *Capture) Truncated() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total > int64(c.limit)
}

// String returns what was kept, never cutting a character in two.
func (c *Capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text()
}

// take is [Capture.String], after which it starts afresh.
func (c *Capture) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.text()
	c.total, c.head, c.tail = 0, nil, nil
	return kept
}

func (c *Capture) text() string {
	if c.total <= int64(c.limit) {
		return string(c.head) + string(c.tail)
	}
	head := c.head
	tail := last(c.tail, c.limit-markRoom-len(c.head))
	for range utf8.UTFMax - 1 {
		r, size := utf8.DecodeLastRune(head)
		if r == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail)
}

func last(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
