package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	startTimeout    = 2 * time.Minute // npx and uvx may have to download the server first
	callTimeout     = 5 * time.Minute
	maxTools        = 2000    // of one server
	maxInstructions = 4 << 10 // bytes
	maxPages        = 500     // of its list of tools
)

// connection is one MCP server, from its start to its end.
type connection struct {
	name   string
	notice func(format string, args ...any)
	ended  chan struct{} // closed once the server is gone, and the user has been told

	ready        chan struct{} // closed once the fields below are final
	skill        helm.Skill    // without operations if the server did not start
	instructions string        // on how to use its tools
	session      *mcp.ClientSession
	redactor     *redact.Redactor
	meter        meter
	alive        context.Context // its cause says why the server stopped
}

// serve runs the server until it fails or ctx ends.
func (c *connection) serve(ctx context.Context, server Server, config Config) {
	ready := sync.OnceFunc(func() { close(c.ready) })
	defer ready()
	defer close(c.ended)
	e := expander{env: config.Env}
	server = e.server(server)
	c.redactor = redact.New(e.secrets...)
	c.alive, c.meter.fail = context.WithCancelCause(ctx)
	fail := c.meter.fail
	defer fail(nil)

	var link link
	err := e.err
	if err == nil {
		link, err = connect(server, config, &c.meter)
	}
	if err != nil {
		c.notice("MCP server %s did not start: %s", c.name, c.redactor.String(err.Error()))
		return
	}

	what := "did not start"
	slow := time.AfterFunc(startTimeout, func() { fail(fmt.Errorf("no answer in %v", startTimeout)) })
	err = c.open(link.transport)
	slow.Stop()
	if err == nil {
		what = "stopped"
		ready()
		go func() { fail(cmp.Or(c.session.Wait(), errors.New("it closed the connection"))) }()
		<-c.alive.Done()
	}
	fail(err)
	detail := link.end().explain(c.redactor)
	if c.session != nil {
		_ = c.session.Close() // nothing more can be done about this server
	}
	c.notice("MCP server %s %s: %s%s", c.name, what, c.redactor.String(context.Cause(c.alive).Error()), detail)
}

// open shakes hands and lists the server's tools.
func (c *connection) open(transport mcp.Transport) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "helix", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	c.session, err = client.Connect(c.alive, transport, nil)
	if err != nil {
		return err
	}
	info := c.session.InitializeResult()
	if info.Capabilities != nil && info.Capabilities.Tools == nil {
		return errors.New("it offers no tools")
	}
	skill := helm.Skill{Name: c.name, Description: "MCP server"}
	taken := map[string]bool{}
	cursor := ""
	for page := 1; ; page++ {
		list, err := c.session.ListTools(c.alive, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return err
		}
		room := maxTools - len(skill.Ops)
		for _, tool := range list.Tools[:min(len(list.Tools), room)] {
			skill.Ops = append(skill.Ops, c.operation(claimName(tool.Name, taken), tool))
		}
		cursor = list.NextCursor
		tooManyPages := cursor != "" && page == maxPages
		if len(list.Tools) > room || tooManyPages {
			c.notice("MCP server %s lists too many tools: using the first %d", c.name, len(skill.Ops))
			cursor = ""
		}
		if cursor == "" {
			c.skill = skill
			c.instructions = text.Clip(c.redactor.String(strings.TrimSpace(info.Instructions)), maxInstructions)
			return nil
		}
	}
}

// call calls a tool, and gives up when the server stops.
func (c *connection) call(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	defer context.AfterFunc(c.alive, cancel)()
	c.meter.used.Store(0)
	result, err := c.session.CallTool(limited, params)
	if errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) {
		select { // a call can learn of the server's end before serve does
		case <-limited.Done():
		case <-time.After(exitGrace):
		}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return result, err
	case c.alive.Err() != nil:
		<-c.ended // or the run could end before the notice
		err = fmt.Errorf("the server has stopped, so go on without its tools: %w", context.Cause(c.alive))
	case limited.Err() != nil:
		err = fmt.Errorf("no answer in %v", callTimeout)
		c.notice("MCP server %s: %s: %v", c.name, params.Name, err)
	}
	return nil, errors.New(text.Clip(c.redactor.String(err.Error()), maxResult))
}
