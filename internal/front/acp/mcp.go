package acp

import (
	"encoding/json"
	"errors"
	"os"

	sdk "github.com/coder/acp-go-sdk"
)

// mcpServer is an entry of a file for --mcp-config.
type mcpServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func remoteServer(kind, url string, headers []sdk.HttpHeader) mcpServer {
	server := mcpServer{Type: kind, URL: url, Headers: map[string]string{}}
	for _, h := range headers {
		server.Headers[h.Name] = h.Value
	}
	return server
}

// writeServers puts the editor's MCP servers in a private file, which the engine
// reads as it opens a session.
func writeServers(servers []sdk.McpServer) (path string, remove func(), err error) {
	entries := map[string]mcpServer{}
	for _, s := range servers {
		switch {
		case s.Stdio != nil:
			pairs := map[string]string{}
			for _, v := range s.Stdio.Env {
				pairs[v.Name] = v.Value
			}
			entries[s.Stdio.Name] = mcpServer{Command: s.Stdio.Command, Args: s.Stdio.Args, Env: pairs}
		case s.Http != nil:
			entries[s.Http.Name] = remoteServer("http", s.Http.Url, s.Http.Headers)
		case s.Sse != nil:
			entries[s.Sse.Name] = remoteServer("sse", s.Sse.Url, s.Sse.Headers)
		default:
			return "", nil, errors.New("an MCP server of the editor uses none of stdio, HTTP and SSE: change or remove it")
		}
	}
	file, err := os.CreateTemp("", "helix-editor-mcp-*.json")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	err = json.NewEncoder(file).Encode(map[string]map[string]mcpServer{"mcpServers": entries})
	if err := errors.Join(err, file.Close()); err != nil {
		remove()
		return "", nil, err
	}
	return file.Name(), remove, nil
}
