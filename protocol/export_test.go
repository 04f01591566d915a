package protocol

import (
	"maps"
	"slices"
)

// Payloads has the zero payload of each event type, ordered by type.
var Payloads = func() (all []Payload) {
	for _, name := range slices.Sorted(maps.Keys(decoders)) {
		all = append(all, decoders[name]([]byte("{}")))
	}
	return all
}()
