// Package protocol holds the wire types of Helix protocol v1: JSON-RPC 2.0
// commands at [RPCPath], and each session's events as Server-Sent Events.
//
// The protocol only grows. Clients ignore event types and fields that they do
// not know.
package protocol

import (
	"encoding/json"
	"time"
)

// Event is one entry of a session's log.
type Event struct {
	// Seq counts from 1 in a session, and is the event's SSE id.
	Seq     int64           `json:"seq"`
	Time    time.Time       `json:"time"`
	Session string          `json:"session"`
	Run     string          `json:"run"`
	Type    string          `json:"type"`
	Data    json.RawMessage `json:"data"`
	// Parent is the call, of a subagent or a script, inside which this happened.
	// It is empty for the run's own events.
	Parent string `json:"parent,omitempty"`
}

// Payload is the typed form of an event's data.
type Payload interface {
	// EventType is the value of [Event.Type] for this payload.
	EventType() string
}

// Payload decodes the event's data into one of this package's payload structs,
// by value. It returns nil if the type is unknown or the data does not fit it.
func (e Event) Payload() Payload {
	if decode, ok := decoders[e.Type]; ok {
		return decode(e.Data)
	}
	return nil
}

var decoders = map[string]func(json.RawMessage) Payload{
	RunStarted{}.EventType():          decode[RunStarted],
	RunSteered{}.EventType():          decode[RunSteered],
	SessionRewound{}.EventType():      decode[SessionRewound],
	TextDelta{}.EventType():           decode[TextDelta],
	TurnDiscarded{}.EventType():       decode[TurnDiscarded],
	ToolRequested{}.EventType():       decode[ToolRequested],
	PermissionRequested{}.EventType(): decode[PermissionRequested],
	PermissionResolved{}.EventType():  decode[PermissionResolved],
	ToolCompleted{}.EventType():       decode[ToolCompleted],
	CommandOutput{}.EventType():       decode[CommandOutput],
	VerifyStarted{}.EventType():       decode[VerifyStarted],
	VerifyBaseline{}.EventType():      decode[VerifyBaseline],
	VerifyResult{}.EventType():        decode[VerifyResult],
	VerifyProbe{}.EventType():         decode[VerifyProbe],
	CostUpdated{}.EventType():         decode[CostUpdated],
	Notice{}.EventType():              decode[Notice],
	RunCompleted{}.EventType():        decode[RunCompleted],
}

func decode[P Payload](data json.RawMessage) Payload {
	var p P
	if json.Unmarshal(data, &p) != nil {
		return nil
	}
	return p
}
