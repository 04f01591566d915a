// Package model is the provider-neutral view of a language model: messages,
// usage, faults, prices and the one retry policy.
package model

import (
	"context"
	"encoding/json"
)

// Model is one model at one provider.
type Model interface {
	// Stream asks for one reply, with no wait or retry, and passes the reply's text to
	// onText as it arrives. With an error, the reply still holds any usage seen.
	Stream(ctx context.Context, req Request, onText func(string)) (Reply, error)
}

// Request is a whole conversation.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// NoCalls forbids tool calls while keeping the tools, and so the cache.
	NoCalls bool
	// CacheKey is the same for all requests of a session.
	CacheKey string
}

// Tool is a tool as the model is told of it.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Role is who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn. Its JSON form is part of the stored session format.
type Message struct {
	Role Role `json:"role"`
	// Results answer the calls of the turn before, and come ahead of Text.
	Results []Result `json:"results,omitempty"`
	Text    string   `json:"text,omitempty"`
	Images  []Image  `json:"images,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Signed  *Signed  `json:"signed,omitempty"`
}

// Signed is the thinking and signatures that a model wants back untouched.
// Any other model is not sent it.
type Signed struct {
	By   string          `json:"by"`
	Data json.RawMessage `json:"data"`
}

// Call is a whole tool call. Its ID is unique in the conversation, and Args is
// a JSON object.
type Call struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
	// Fault, if set, tells the model why its call could not be read. Such a call
	// is answered with these words, and never run. Its Args are {}, which every
	// provider takes back.
	Fault string `json:"-"`
}

// Result answers a [Call].
type Result struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Output string `json:"output"`
	Failed bool   `json:"failed,omitempty"`
}

// Reply is the model's answer to a request.
type Reply struct {
	Message Message
	Usage   Usage
}

// Usage counts tokens the same way for every provider.
type Usage struct {
	Input      int64 // uncached
	CacheRead  int64
	CacheWrite int64
	Output     int64 // thinking included
}

// Prompt is the size of the whole request.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }
